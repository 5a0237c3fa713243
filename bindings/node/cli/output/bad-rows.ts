import { writeFile } from "node:fs/promises";
import type { BadRow } from "../../../../src/database/index.ts";
import { toJson } from "../../../../src/output/json.ts";
import { counted } from "../../../../src/output/units.ts";
import { note } from "./terminal.ts";

const SHOWN_ROWS = 3;

/** Says which rows were left out, and writes them as JSON Lines: to `path`, or to a new file in the working folder. */
export async function reportBadRows(rows: BadRow[], path?: string): Promise<void> {
  if (rows.length === 0) return;
  // The underscore keeps a later build of the whole folder from taking the file for input.
  const file = path ?? `_bad-rows-${new Date().toISOString().replace(/[-:.]/g, "")}.jsonl`;
  const lines = rows.map((row) => `${toJson(row)}\n`);
  try {
    await writeFile(file, lines, { flag: path === undefined ? "wx" : "w" });
  } catch (error) {
    // The work is done by now, so this must not look like its failure.
    note(
      `Left out ${counted(rows.length, "bad row")}, and cannot write ${file}: ${(error as Error).message}\n${lines.join("")}`,
    );
    return;
  }
  note(`Left out ${counted(rows.length, "bad row")}, written to ${file}:`);
  for (const { file, line, column, reason } of rows.slice(0, SHOWN_ROWS)) {
    note(`  ${file}, line ${line}${column === undefined ? "" : `, column ${column}`}: ${reason}`);
  }
}
