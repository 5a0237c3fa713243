import type { BuildProgress } from "../../../../src/database/index.ts";
import { formatCount } from "../../../../src/values/units.ts";
import { note, showStatus } from "./terminal.ts";

const BAR_WIDTH = 20;
/** Work that ends sooner shows no bar. */
const QUIET_MS = 400;
const TERMINAL_INTERVAL_MS = 100;
/** A log gets a line now and then, since it cannot be redrawn. */
const LOG_INTERVAL_MS = 5000;
const PHASES = { read: "Reading", number: "Numbering", cube: "Cubing" };

/** One line of progress, `seconds` into its phase. */
export function describeProgress(
  { phase, rows, totalRows, bytes, totalBytes }: BuildProgress,
  seconds: number,
): string {
  const share = phase === "read" ? totalBytes && bytes / totalBytes : totalRows && rows / totalRows;
  const percent = Math.min(100, Math.floor(100 * (share ?? 0)));
  const filled = "#".repeat(Math.floor((percent * BAR_WIDTH) / 100)).padEnd(BAR_WIDTH, ".");
  const bar = share === undefined ? "" : `[${filled}] ${String(percent).padStart(3)}%  `;
  return `${PHASES[phase].padEnd(9)} ${bar}${formatCount(rows)} rows, ${formatCount(rows / Math.max(seconds, 0.001))} rows/s`;
}

/** Runs a build with its progress on standard error. */
export async function withProgress<Result>(
  work: (onProgress: (progress: BuildProgress) => void) => Promise<Result>,
): Promise<Result> {
  const { isTTY, columns } = process.stderr;
  let phase = { name: "read", start: performance.now() };
  let due = phase.start + (isTTY ? QUIET_MS : LOG_INTERVAL_MS);
  const onProgress = (progress: BuildProgress): void => {
    const now = performance.now();
    if (progress.phase !== phase.name) phase = { name: progress.phase, start: now };
    if (now < due) return;
    due = now + (isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
    const line = describeProgress(progress, (now - phase.start) / 1000);
    // A line that wraps could not be redrawn.
    if (isTTY) showStatus(columns ? line.slice(0, columns - 1) : line);
    else note(line);
  };
  try {
    return await work(onProgress);
  } finally {
    showStatus("");
  }
}
