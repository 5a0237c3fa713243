// Delta Lake, Iceberg and Hudi keep removed files beside live ones, and only their logs tell them apart.
import { TriecubeError } from "../../src/errors.ts";

const FORMATS = [
  { name: "a Delta Lake", folder: "_delta_log", file: /./ },
  { name: "a Hudi", folder: ".hoodie", file: /./ },
  { name: "an Iceberg", folder: "metadata", file: /\.metadata\.json(\.gz)?$|^version-hint\.text$/ },
];

/** The folders in which such tables keep their logs. */
export const LOG_FOLDERS = FORMATS.map(({ folder }) => folder);

/** Whether a folder of this name may be a part of a table, whose log then lies further up. */
export const isTablePart = (name: string): boolean => name === "data" || name.includes("=");

/** Throws if a folder of `table` with these files in it is a table's log. */
export function refuseLakeTable(table: string, folder: string, files: string[]): void {
  const format = FORMATS.find((known) => known.folder === folder && files.some((file) => known.file.test(file)));
  if (!format) return;
  throw new TriecubeError(
    "UNSUPPORTED",
    `${table} is ${format.name} table, whose folder also keeps rows that were deleted or rewritten. ` +
      "Export its current rows as Parquet, and read those.",
  );
}
