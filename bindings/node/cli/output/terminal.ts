// Text from data, file names and SQL reaches the terminal only through here, so that it stays text.
import { escapeControls } from "../../../../src/output/escape.ts";

let hasStatus = false;

function writeError(text: string): void {
  // A build must outlive the reader of its messages.
  if (process.stderr.listenerCount("error") === 0) process.stderr.on("error", () => {});
  process.stderr.write(text);
}

/** Shows a line on a terminal's standard error until the next one replaces it. An empty one only clears it. */
export function showStatus(line: string): void {
  if (hasStatus || line) writeError(`\r${line}\u001b[K`);
  hasStatus = line !== "";
}

/** Writes a message to standard error. */
export function note(text: string): void {
  showStatus("");
  writeError(`${escapeControls(text, "\n\t")}\n`);
}

/** Writes to standard output, and waits until the reader has taken it. */
export function print(text: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}
