// Plans the reading of Parquet, and says what its columns mean. A decoder supplies their arrays.
import { type FileMetaData, parquetMetadataAsync, parquetSchema, type SchemaElement } from "hyparquet";
import { MAX_COLUMNS, matchColumns, tooManyColumns, uniqueNames } from "../../batch/column-names.ts";
import type { Part, Reading } from "../../batch/reading.ts";
import type { Split } from "../../batch/split.ts";
import type { InputFile } from "../../source/inputs.ts";
import { appendColumns } from "./append.ts";
import { decoding, type ValueType } from "./arrays.ts";
import { MAX_SCALE } from "./arrow.ts";
import { asyncBuffer } from "./parquet-buffer.ts";

const SCALES = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const UNREADABLE = ["BSON", "INTERVAL", "GEOMETRY", "GEOGRAPHY", "VARIANT"];

/** What a flat column means, by parquet-format's LogicalTypes.md, or `undefined` if it cannot be read. */
function valueType({
  type,
  logical_type: logical,
  converted_type,
  scale,
  repetition_type,
}: SchemaElement): ValueType | undefined {
  const name: string = logical?.type ?? converted_type ?? "";
  if (!type || repetition_type === "REPEATED" || UNREADABLE.includes(name)) return undefined;
  if (name === "DECIMAL") {
    const places = (logical?.type === "DECIMAL" ? logical.scale : scale) ?? 0;
    return places < 0 || places > MAX_SCALE ? undefined : { kind: "signed", scale: places };
  }
  if (logical?.type === "TIMESTAMP")
    return { kind: logical.isAdjustedToUTC ? "instant" : "timestamp", scale: SCALES[logical.unit] };
  if (logical?.type === "TIME") return { kind: "time", scale: SCALES[logical.unit] };
  if (name.startsWith("TIME"))
    return { kind: name.startsWith("TIME_") ? "time" : "instant", scale: name.endsWith("MILLIS") ? 3 : 6 };
  if (name.startsWith("UINT") || (logical?.type === "INTEGER" && !logical.isSigned)) return { kind: "unsigned" };
  if (["STRING", "UTF8", "ENUM", "JSON"].includes(name)) return { kind: "text" };
  const named = ({ DATE: "date", UUID: "uuid", FLOAT16: "half", NULL: "null" } as const)[name as "DATE"];
  if (named) return { kind: named };
  if (type === "INT96") return { kind: "instant", scale: 6 };
  if (type === "BOOLEAN") return { kind: "boolean" };
  return { kind: type.startsWith("INT") ? "signed" : type.endsWith("ARRAY") ? "binary" : "float" };
}

/** A row group's share of the file's size. */
function storedSizes({ row_groups, num_rows }: FileMetaData, size: number): number[] {
  return row_groups.map((group) => Math.floor((size * Number(group.num_rows)) / Math.max(1, Number(num_rows))));
}

/** Runs of row groups that take about `targetBytes` when they are decompressed. */
function divide(
  metadata: FileMetaData,
  size: number,
  targetBytes: number,
  slots: number,
): Pick<Split, "range" | "bytes">[] {
  const groups = metadata.row_groups;
  const stored = storedSizes(metadata, size);
  // Dictionary encoding hides what rows take in a batch, so each value counts as a few bytes at least.
  const weights = groups.map((group) =>
    Math.max(Number(group.total_byte_size), Number(group.num_rows) * group.columns.length * 8),
  );
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  // Whole rounds of the slots, so that none waits while another reads the last piece.
  const share = total > targetBytes ? total / (Math.ceil(total / targetBytes / slots) * slots) : total;
  const pieces: Pick<Split, "range" | "bytes">[] = [];
  for (let start = 0, end = 0, weight = 0; end < groups.length; start = end) {
    do weight += weights[end++];
    while (end < groups.length && weight + weights[end] / 2 <= share * (pieces.length + 1));
    pieces.push({ range: { start, end, startsRow: true }, bytes: stored.slice(start, end).reduce((a, b) => a + b) });
  }
  return pieces;
}

/** Whether these columns may have 33-bit deltas of 32-bit numbers, which DuckDB writes and the Rust crate refuses. */
function mayHaveWideDeltas({ created_by, row_groups }: FileMetaData, range: [number, number], columns: string[]) {
  const chunks = created_by?.startsWith("DuckDB") ? row_groups.slice(...range).flatMap((group) => group.columns) : [];
  return chunks.some(
    ({ meta_data: chunk }) =>
      chunk?.type === "INT32" &&
      chunk.encodings.includes("DELTA_BINARY_PACKED") &&
      columns.includes(chunk.path_in_schema[0]),
  );
}

export async function openParquet(file: InputFile): Promise<Part> {
  const metadata = await decoding(file.name, "Parquet", () =>
    parquetMetadataAsync(asyncBuffer(file), { geoparquet: false }),
  );
  const elements = await decoding(file.name, "Parquet", () =>
    parquetSchema(metadata).children.map((child) => child.element),
  );
  if (elements.length > MAX_COLUMNS) throw tooManyColumns(file.name);
  const names = uniqueNames(elements.map((element) => element.name));
  const types = elements.map(valueType);
  const groupRows = metadata.row_groups.map((group) => Number(group.num_rows));
  const rowsIn = (start: number, end: number) => groupRows.slice(start, end).reduce((sum, rows) => sum + rows, 0);

  async function* feed(reading: Reading) {
    const { start, end } = reading.split.range ?? { start: 0, end: groupRows.length };
    const wanted = matchColumns(reading.names, names);
    const total = rowsIn(start, end);
    if (!wanted.length) return yield* appendColumns(reading, [], total, reading.split.bytes);
    const ascending = wanted.toSorted((a, b) => a - b);
    const stored = wanted.map((index) => elements[index].name);
    const native = mayHaveWideDeltas(metadata, [start, end], stored) ? undefined : file.decodeParquet?.();
    const decode = native ?? (await import("./parquet-decoder.ts")).portableDecoder(file, metadata);
    const decoded = decode(start, end, ascending, reading.sampleRows)[Symbol.asyncIterator]();
    const next = () => decoding(file.name, "Parquet", () => decoded.next());
    for (let step = await next(); !step.done; step = await next()) {
      const { rows, arrays } = step.value;
      const columns = wanted.map((index) => ({
        type: types[index] as ValueType,
        arrays: [arrays[ascending.indexOf(index)]],
      }));
      yield* appendColumns(reading, columns, rows, (reading.split.bytes * rows) / total);
    }
  }

  return {
    layout: {
      format: "parquet",
      columns: names.filter((_, index) => types[index]),
      nested: names.filter((_, index) => !types[index]),
      rows: rowsIn(0, groupRows.length),
    },
    feed,
    repeatable: true,
    isPortable: true,
    divide: (targetBytes, slots) => divide(metadata, file.size, targetBytes, slots),
  };
}
