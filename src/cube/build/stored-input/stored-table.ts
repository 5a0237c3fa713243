// A cube's stored rows as the input of a build, with the columns that their files had.
import type { InputTable, Sample, SampleColumn } from "../../../input/index.ts";
import type { DictionaryState } from "../../../store/manifest.ts";
import type { Store } from "../../../store/store.ts";
import { isNumeric, isTemporal } from "../../../values/type-names.ts";
import type { ColumnType } from "../../../values/types.ts";
import { quotedName } from "../../model/errors.ts";
import { withIdTypes } from "../../model/id-types.ts";
import { type CubeSchema, dimensionNames, typeOf } from "../../model/schema.ts";
import { countPages, type RowSegment, slicePages } from "../../segment/pages.ts";
import type { DayRange } from "../../segment/segment.ts";
import { sizeAsInput } from "../../write/rewrite-size.ts";
import { hasRowLogic, inputColumns } from "../extract/requests.ts";
import { readStoredSplit, type StoredSplit } from "./read-stored.ts";

/** The stored rows to read. */
export interface StoredInput {
  store: Store;
  schema: CubeSchema;
  segments: readonly RowSegment[];
  dictionaries: ReadonlyMap<string, DictionaryState>;
  /** Leaves out the rows of all other days. */
  only?: DayRange;
}

/** The sample has one row, so its count of NULLs is a share. */
const SPARSE_SHARE = 0.75;

/** What a model is resolved against. Every role is known, so no row need be looked at. */
function describeColumns(schema: CubeSchema): Sample {
  const describe = (name: string, stored: ColumnType): SampleColumn => {
    // Only a model's word makes a column `uint32`, and only the new model gives times their zone.
    const type =
      stored.kind === "uint32" ? { kind: "integer" } : stored.kind === "timestamp" ? { kind: "timestamp" } : stored;
    const sparse = schema.distinct.find(({ column }) => column === name)?.sparse;
    const nulls = sparse === "empty" ? 1 : sparse ? SPARSE_SHARE : 0;
    const traits = { numeric: isNumeric(stored), temporal: isTemporal(stored), distinct: 1, examples: [] };
    return { name, type: type as ColumnType, nulls, ...traits };
  };
  return {
    rows: 1,
    estimatedRows: undefined,
    columns: inputColumns(schema).map(({ name }) => describe(name, typeOf(schema, name))),
  };
}

/** The columns on whose values a build works one by one, so that each had best be listed once. */
function workedColumns(next: CubeSchema): string[] {
  const names = hasRowLogic(next)
    ? inputColumns(next).map(({ name }) => name)
    : [...dimensionNames(next), ...next.distinct.map(({ column }) => column)];
  return names.filter((name) => name !== next.time?.column);
}

/** Runs of pages of about `targetBytes`, as their rows would measure in a file. */
function cutPages(segment: RowSegment, targetBytes: number): RowSegment[] {
  const pages = countPages(segment);
  const step = Math.ceil(pages / Math.ceil((sizeAsInput([segment]) + (segment.textBytes ?? 0)) / targetBytes));
  return Array.from({ length: Math.ceil(pages / step) }, (_, i) => slicePages(segment, i * step, (i + 1) * step));
}

/** `next` is the schema that the rows are read for, once it is known. */
export function storedTable({ store, segments, only, ...cube }: StoredInput, next?: CubeSchema): InputTable {
  const schema = withIdTypes(cube.schema);
  const sample = describeColumns(schema);
  const label = `cube ${quotedName(schema.name)}`;
  const names = schema.distinct.map(({ dictionary }) => dictionary);
  const dictionaries = new Map([...cube.dictionaries].filter(([name]) => names.includes(name)));
  const worked = next ? workedColumns(next) : [];
  const splitOf = (segment: RowSegment): StoredSplit => ({
    input: 0,
    name: label,
    location: store.location,
    repeatable: true,
    bytes: sizeAsInput([segment]),
    size: 0,
    layout: { format: "rows", columns: [] },
    options: {},
    stored: { schema, segment, dictionaries, only, worked },
  });
  return {
    name: schema.name,
    label,
    columns: sample.columns.map(({ name }) => name),
    unreadable: [],
    rare: [],
    // A column that the rows lack is refused later, where the remedy is known.
    columnsMayGrow: true,
    bytes: sizeAsInput(segments),
    host: store.host,
    sample: async () => sample,
    splits: (targetBytes) => segments.flatMap((segment) => cutPages(segment, targetBytes)).map(splitOf),
    read: (split, request) => readStoredSplit(store, split as StoredSplit, request),
    lateKeys: () => ({ names: [], hasColumns: false }),
    close: async () => {},
  };
}
