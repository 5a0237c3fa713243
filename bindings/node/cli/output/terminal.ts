// Text from data, file names and SQL reaches the terminal only through here, so that it stays text.

/** Control characters, and the marks that reorder the text around them. */
const UNPRINTABLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out what a terminal would obey, as JSON would, except the characters of `kept`. */
export function escapeControls(text: string, kept = ""): string {
  return text.replace(UNPRINTABLE, (character) => {
    if (kept.includes(character)) return character;
    return SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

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
export function print(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}
