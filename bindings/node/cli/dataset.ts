import { optionsOf } from "../../../src/database/call-options.ts";
import { type Database, open } from "../../../src/database/index.ts";
import type { ReadOptions } from "./options.ts";
import { allowBadRowsFile, reportBadRows } from "./output/bad-rows.ts";
import { withProgress } from "./output/progress.ts";
import { isSource, openDatabase, openSource } from "./places.ts";

/** The database in a store, or one in memory that holds a file's rows under the inferred model. */
export async function openDataset(place: string, flags: ReadOptions, signal: AbortSignal): Promise<Database> {
  if (!isSource(place)) return openDatabase(place, flags);
  await allowBadRowsFile(flags.badRows);
  const [db, source] = [await open(undefined, { memory: flags.memory }), await openSource([place], flags)];
  const { badRows } = await withProgress((onProgress) =>
    db.build(source, optionsOf("build", { ...flags, signal, onProgress })),
  );
  await reportBadRows(badRows, flags.badRows);
  return db;
}
