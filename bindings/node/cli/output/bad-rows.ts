import { statSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import type { BadRow } from "../../../../src/database/index.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import { toJson } from "../../../../src/output/json.ts";
import { counted } from "../../../../src/values/units.ts";
import { newBadRowsPath } from "../../bad-rows-log.ts";
import { note } from "./terminal.ts";

const SHOWN_ROWS = 3;

const REPORT_START = '{"file":';

/** Throws if writing bad rows to `path` would destroy something else, as when `--bad-rows` was taken for a switch. */
export async function allowBadRowsFile(path: string | undefined): Promise<void> {
  const stats = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return;
  const file = await open(path as string);
  const { buffer } = await file.read(Buffer.alloc(REPORT_START.length)).finally(() => file.close());
  if (buffer.toString() === REPORT_START) return;
  throw new TriecubeError("INVALID_ARGUMENT", `--bad-rows would overwrite ${path}. Name a new file for the bad rows.`);
}

/** Says which rows were left out, and writes them as JSON Lines: to `path`, or to a new file in the working folder. */
export async function reportBadRows(rows: BadRow[], path?: string): Promise<void> {
  // A named file is emptied, so that it never shows the rows of an earlier run.
  if (rows.length === 0 && path === undefined) return;
  const file = path ?? newBadRowsPath();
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
  if (rows.length > 0) note(`Left out ${counted(rows.length, "bad row")}, written to ${file}:`);
  for (const { file, line, column, reason } of rows.slice(0, SHOWN_ROWS)) {
    note(`  ${file}, line ${line}${column === undefined ? "" : `, column ${column}`}: ${reason}`);
  }
}
