// Plans the reading of Parquet. Its row groups are decoded by the addon if there is one, or else by row-group.ts.
import type { FileMetaData } from "hyparquet";
// The whole library takes three times as long to load, in each thread.
import { parquetMetadataAsync, parquetSchema } from "hyparquet/src/metadata.js";
import { matchColumns } from "../../batch/column-names.ts";
import type { Part, Reading } from "../../batch/reading.ts";
import type { Split } from "../../batch/split.ts";
import type { ParquetDecoder } from "../../source/arrow-shapes.ts";
import type { InputFile } from "../../source/inputs.ts";
import { appendColumns, type ColumnSource, sourceOfArray } from "../columnar/append.ts";
import { decoding } from "../columnar/arrays.ts";
import { layoutOfShapes, shapedColumns } from "../columnar/shapes.ts";
import { GroupMemory } from "./group-memory.ts";
import { type FieldOrigin, type ParquetShape, parquetFields } from "./schema.ts";

type DecodedSources = AsyncGenerator<{ rows: number; sources: ColumnSource[] }>;

/** The file as hyparquet reads it. */
function asyncBuffer(file: InputFile) {
  return {
    byteLength: file.size,
    async slice(offset: number, end = file.size): Promise<ArrayBuffer> {
      const bytes = await file.read({ offset, length: end - offset });
      return (bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer;
    },
  };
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
  const rounds = Math.max(1, Math.round(total / targetBytes / slots));
  const share = total > targetBytes ? total / (rounds * slots) : total;
  const pieces: Pick<Split, "range" | "bytes">[] = [];
  for (let start = 0, end = 0, weight = 0; end < groups.length; start = end) {
    do weight += weights[end++];
    while (end < groups.length && weight + weights[end] / 2 <= share * (pieces.length + 1));
    pieces.push({ range: { start, end, startsRow: true }, bytes: stored.slice(start, end).reduce((a, b) => a + b) });
  }
  return pieces;
}

/** Whether these leaves may have 33-bit deltas of 32-bit numbers, which DuckDB writes and the Rust crate refuses. */
function mayHaveWideDeltas({ created_by, row_groups }: FileMetaData, start: number, end: number, leaves: number[]) {
  const groups = created_by?.startsWith("DuckDB") ? row_groups.slice(start, end) : [];
  const chunks = groups.flatMap(({ columns }) => leaves.map((leaf) => columns[leaf].meta_data));
  return chunks.some((chunk) => chunk?.type === "INT32" && chunk.encodings.includes("DELTA_BINARY_PACKED"));
}

/** A brace sorts after letters and digits, so the greatest of a column's texts tells whether they may be objects. */
function mayBeJson({ row_groups }: FileMetaData, { leaf }: FieldOrigin): boolean {
  const greatest = row_groups[0]?.columns[leaf]?.meta_data?.statistics?.max_value;
  return typeof greatest !== "string" || /^[{[]|^null$/.test(greatest);
}

async function* withAddon(decode: ParquetDecoder, start: number, end: number, shapes: ParquetShape[]): DecodedSources {
  const leaves = shapes.map(({ origin }) => origin.leaf).sort((a, b) => a - b);
  for await (const { rows, arrays } of decode(start, end, leaves)) {
    const sources = shapes.flatMap((shape) =>
      shape.kind === "value" ? sourceOfArray(shape.type, arrays[leaves.indexOf(shape.origin.leaf)]) : [],
    );
    yield { rows, sources };
  }
}

export async function openParquet(file: InputFile): Promise<Part> {
  const { metadata, columns } = await decoding(file.name, "Parquet", async () => {
    const read = await parquetMetadataAsync(asyncBuffer(file), { geoparquet: false });
    return { metadata: read, columns: shapedColumns(file.name, parquetFields(parquetSchema(read))) };
  });
  const names = columns.map(({ name }) => name);
  const groups = metadata.row_groups;
  const rowsIn = (start: number, end: number) =>
    groups.slice(start, end).reduce((sum, group) => sum + Number(group.num_rows), 0);

  async function* decode(start: number, end: number, shapes: ParquetShape[], maxRows = Infinity): DecodedSources {
    const leaves = shapes.map(({ origin }) => origin.leaf);
    const suitsAddon = shapes.every(({ kind }) => kind === "value") && !mayHaveWideDeltas(metadata, start, end, leaves);
    const addon = suitsAddon ? file.decodeParquet?.() : undefined;
    if (addon) return yield* withAddon(addon, start, end, shapes);
    const { readRowGroup } = await import("./row-group.ts");
    const memory = new GroupMemory();
    for (const group of groups.slice(start, end)) {
      const rows = Math.min(Number(group.num_rows), maxRows);
      if (rows) yield { rows, sources: await readRowGroup(file, group, shapes, memory, rows) };
    }
  }

  async function* feed(reading: Reading) {
    const { range: { start, end } = { start: 0, end: groups.length }, bytes } = reading.split;
    const shapes = matchColumns(reading.names, names).map((index) => columns[index].shape);
    const total = rowsIn(start, end);
    if (!shapes.length) return yield* appendColumns(reading, [], total, bytes);
    const decoded = decode(start, end, shapes, reading.sampleRows);
    const next = () => decoding(file.name, "Parquet", () => decoded.next());
    for (let step = await next(); !step.done; step = await next()) {
      const { rows, sources } = step.value;
      yield* appendColumns(reading, sources, rows, (bytes * rows) / total);
    }
  }

  return {
    layout: {
      format: "parquet",
      ...layoutOfShapes(columns, (origin) => mayBeJson(metadata, origin)),
      rows: rowsIn(0, groups.length),
    },
    feed,
    repeatable: true,
    isPortable: true,
    divide: (targetBytes, slots) => divide(metadata, file.size, targetBytes, slots),
  };
}
