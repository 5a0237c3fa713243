// A stream's file of bad rows. It is only ever added to, since the source does not give them again.
import { open } from "node:fs/promises";
import type { BadMessage } from "../../src/database/index.ts";
import { toJson } from "../../src/output/json.ts";
import { failedOperation } from "../../src/store/file-errors.ts";

/** How much of an existing file is searched for messages that a stream wrote just before it was killed. */
const TAIL_BYTES = 2 ** 22;

/** The underscore keeps a later build of the whole folder from taking the file for input. */
export const newBadRowsPath = (): string => `_bad-rows-${new Date().toISOString().replace(/[-:.]/g, "")}.jsonl`;

export class BadRowsLog {
  readonly path: string;

  /** The file is made when the first row comes. */
  constructor(path: string = newBadRowsPath()) {
    this.path = path;
  }

  /** The rows are on the disk once it resolves. */
  async add(rows: readonly BadMessage[]): Promise<void> {
    try {
      const file = await open(this.path, "a+");
      try {
        const stats = await file.stat();
        const length = stats.isFile() ? Math.min(stats.size, TAIL_BYTES) : 0;
        const tail =
          length > 0 ? (await file.read(Buffer.alloc(length), 0, length, stats.size - length)).buffer.toString() : "\n";
        const written = new Set(rows[0].offset === undefined ? [] : tail.split("\n"));
        const lines = rows.map((row) => toJson(row)).filter((line) => !written.has(line));
        // A line that a crash cut short must not swallow the next.
        await file.appendFile((tail.endsWith("\n") ? "" : "\n") + lines.map((line) => `${line}\n`).join(""));
        if (stats.isFile()) await file.datasync();
      } finally {
        await file.close();
      }
    } catch (error) {
      throw failedOperation("write the bad rows to", this.path, error, "Name another file with --bad-rows.");
    }
  }
}
