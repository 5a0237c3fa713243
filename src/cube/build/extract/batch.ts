// Turns a batch of typed rows into the form in which it waits in scratch for its ids.

import { toKeyBytes } from "../../../dictionary/keys/bytes.ts";
import type { Codes } from "../../../values/coded-column.ts";
import { isWide } from "../../../values/wide-decimal.ts";
import {
  concatCodes,
  countValues,
  type Extent,
  splitColumn,
  type Table,
  type TableColumn,
} from "../../columns/table.ts";
import {
  type CubeSchema,
  type DistinctColumn,
  detailNames,
  dimensionNames,
  summedMeasures,
} from "../../model/schema.ts";
import { localDictionaryName } from "../encode-ids/dictionary-names.ts";
import { type KeyList, type ListedKeys, sampleList, sortForList } from "../encode-ids/key-list.ts";
import { byteLengthOf, type Saved, type Scratch } from "../schedule/scratch.ts";
import { type DayRows, orderByDay } from "./day-order.ts";
import { extentsOf, inputColumns } from "./requests.ts";
import { type RowSample, sampleRows } from "./row-sample.ts";

/** A distinct column whose values have moved to key lists: one list, or one a day if the column is local. */
export interface KeyedColumn {
  codes: Codes;
  /** For each list, the places in it of a run of the column's values. */
  ranks: { list: number; ofValue: Uint32Array }[];
}

/** Rows in the order of their days. */
export interface BatchRows {
  /** Dimensions, derived columns, measures and ready-made ids, in the types that this batch needed. */
  columns: Map<string, TableColumn>;
  keyed: Map<string, KeyedColumn>;
  details: Map<string, TableColumn>;
}

export interface PreparedBatch {
  rows: number;
  days: DayRows[];
  saved: Saved<BatchRows>;
  lists: KeyList[];
  sample?: Saved<RowSample>;
  /** The size of the different texts in its dimensions and details. */
  textBytes: number;
  extents: [column: string, extent: Extent][];
}

type SortedKeys = { dictionary: string; keys: ListedKeys };

/** Sorts a distinct column's values into new entries of `sorted`. */
function sortColumn(
  cube: string,
  { dictionary, scope }: DistinctColumn,
  column: TableColumn,
  days: readonly DayRows[],
  sorted: SortedKeys[],
): KeyedColumn {
  const isLocal = scope === "local";
  const runs = splitColumn(column, isLocal ? days.map(([, rows]) => rows) : [column.codes.length]);
  const ranks = runs.flatMap(({ values }, i) => {
    if (countValues(values) === 0) return [];
    const { keys, ranks: ofValue } = sortForList(toKeyBytes(values));
    const name = isLocal ? localDictionaryName(cube, dictionary as string, days[i][0]) : (dictionary as string);
    return [{ list: sorted.push({ dictionary: name, keys }) - 1, ofValue }];
  });
  return { codes: concatCodes(runs), ranks };
}

/** `unordered` has at least one row. */
export async function prepareBatch(
  scratch: Scratch,
  schema: CubeSchema,
  unordered: Table,
  sampled?: boolean,
): Promise<PreparedBatch> {
  const { table, days, grains } = orderByDay(unordered, schema.time);
  const column = (name: string): TableColumn => table.columns.get(name) as TableColumn;
  const sorted: SortedKeys[] = [];
  const rows: BatchRows = { columns: new Map(), keyed: new Map(), details: new Map() };
  for (const name of [...dimensionNames(schema), ...summedMeasures(schema)]) {
    rows.columns.set(name, grains && name === schema.time?.column ? grains : column(name));
  }
  // The time may yet widen from dates to timestamps, which are kept exact beside their grain.
  const exactTime = schema.time && schema.rows !== false ? [schema.time.column] : [];
  for (const name of [...exactTime, ...detailNames(schema)]) rows.details.set(name, column(name));
  for (const distinct of schema.distinct) {
    const name = distinct.column;
    if (distinct.dictionary === null) rows.columns.set(name, column(name));
    else rows.keyed.set(name, sortColumn(schema.name, distinct, column(name), days, sorted));
  }
  const sample = sampled ? sampleRows(table, inputColumns(schema), days) : undefined;
  const saved = await scratch.save({ rows, keys: sorted.map(({ keys }) => keys), sample });
  const texts = [...rows.columns.values(), ...rows.details.values()].filter(
    ({ type }) => type.kind === "text" || isWide(type),
  );
  const textBytes = byteLengthOf(texts.map(({ values }) => values));
  const lists = sorted.map(({ dictionary, keys }, i) => ({ dictionary, keys: saved.keys[i], ...sampleList(keys) }));
  return {
    rows: table.rows,
    days,
    saved: saved.rows,
    textBytes,
    extents: extentsOf(table),
    lists,
    sample: saved.sample,
  };
}
