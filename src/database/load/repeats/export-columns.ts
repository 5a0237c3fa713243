// The columns that say how a row was exported, and so differ in a second export of it.
import { TRANSPORT_WORDS } from "../../../cube/model/inference/time-column.ts";
import type { CubeSchema, SchemaColumn } from "../../../cube/model/schema.ts";
import { columnKey, folderColumns } from "../../../input/batch/column-names.ts";
import { allWordsOf, hintsOf, words } from "../../../input/typing/name-hints.ts";
import { isTemporal } from "../../../values/type-names.ts";
import { type AddedFile, isTimed } from "./refuse-repeats.ts";

/** The number that pandas and R put before each row. */
const ROW_NUMBER = /^(?:column1|Unnamed: 0|__index_level_0__)$/i;
const RUN_WORDS = words("year month hour minute run batch");

/** Folders such as `dt=2026-01-02` or `run=7`. Where rows have instants of their own, these only say when they were filed. */
export function filingColumns(schema: CubeSchema, files: readonly AddedFile[]): string[] {
  if (!isTimed(schema)) return [];
  const folders = new Set(
    files.flatMap(({ receipt }) => folderColumns(receipt.name, []).map(([key]) => columnKey(key))),
  );
  const saysWhen = ({ name, type }: SchemaColumn): boolean =>
    isTemporal(type) ||
    hintsOf(name).isTime ||
    allWordsOf(name).some((word) => RUN_WORDS.has(word) || TRANSPORT_WORDS.has(word));
  return schema.columns
    .filter((column) => folders.has(columnKey(column.name)) && column.name !== schema.time?.column && saysWhen(column))
    .map(({ name }) => name);
}

export function exportColumns(schema: CubeSchema, files: readonly AddedFile[]): string[] {
  const { columns, time, distinct } = schema;
  const isOfExport = ({ name, type }: SchemaColumn): boolean =>
    isTemporal(type)
      ? name !== time?.column && allWordsOf(name).some((word) => TRANSPORT_WORDS.has(word))
      : ROW_NUMBER.test(name) && !distinct.some(({ column }) => column === name);
  return [...columns.filter(isOfExport).map(({ name }) => name), ...filingColumns(schema, files)];
}
