// Reads the columns of one row group, in any runtime.
import type { ColumnMetaData, RowGroup } from "hyparquet";
import { inParallel } from "../../../store/in-parallel.ts";
import type { InputFile } from "../../source/inputs.ts";
import { type ColumnSource, joinSources, sourceOfArray } from "../columnar/append.ts";
import { type NestedArray, sourceOfNested } from "../columnar/nested.ts";
import { loadCodec } from "./codecs.ts";
import type { GroupMemory } from "./group-memory.ts";
import { decodePages, type ParquetPage } from "./pages.ts";
import type { FieldOrigin, ParquetShape } from "./schema.ts";

function leavesOf(shape: ParquetShape): FieldOrigin[] {
  if (shape.kind === "struct") return shape.fields.flatMap(([, field]) => leavesOf(field));
  return "items" in shape ? leavesOf(shape.items) : [shape.origin];
}

async function readBytes(file: InputFile, offset: number, length: number, memory: GroupMemory): Promise<Uint8Array> {
  const reader = length <= file.size ? file.readFrom?.(offset) : undefined;
  if (!reader) return file.read({ offset, length });
  try {
    const bytes = memory.take(length);
    return bytes.subarray(0, await reader.read(bytes));
  } finally {
    await reader.close();
  }
}

async function readLeaf(
  file: InputFile,
  group: RowGroup,
  origin: FieldOrigin,
  memory: GroupMemory,
  maxRows: number,
): Promise<ParquetPage[]> {
  const { meta_data, file_path } = group.columns[origin.leaf];
  if (file_path) throw new Error("its columns lie in other files");
  const metadata = meta_data as ColumnMetaData;
  const offset = Number(metadata.dictionary_page_offset || metadata.data_page_offset);
  const bytes = await readBytes(file, offset, Number(metadata.total_compressed_size), memory);
  return decodePages(
    bytes,
    { metadata, origin, compressors: await loadCodec(metadata.codec, memory), memory },
    maxRows,
  );
}

/** Which places of a group are not NULL, and where each one's `items` start, by the levels of its first leaf. */
function structureOf(pages: ParquetPage[], group: FieldOrigin, items = group) {
  const entries = pages.reduce((total, page) => total + page.entries, 0);
  const [validity, offsets] = [new Uint8Array(entries), new Int32Array(entries + 1)];
  let [places, itemCount] = [0, 0];
  for (const { entries: count, definitions, repetitions } of pages) {
    for (let entry = 0; entry < count; entry++) {
      const definition = definitions?.[entry] ?? Infinity;
      const repetition = repetitions?.[entry] ?? 0;
      if (repetition <= group.lists && definition >= group.placed) {
        validity[places] = Number(definition >= group.defined);
        offsets[places++] = itemCount;
      }
      itemCount += Number(repetition <= items.lists && definition >= items.placed);
    }
  }
  offsets[places] = itemCount;
  return { offsets: offsets.subarray(0, places + 1), isValid: (row: number) => validity[row] === 1 };
}

function nestedArray(shape: ParquetShape, leaves: Map<number, ParquetPage[]>): NestedArray {
  const pages = leaves.get(shape.origin.leaf) as ParquetPage[];
  if (shape.kind === "struct") {
    const fields = shape.fields.map(([name, field]): [string, NestedArray] => [name, nestedArray(field, leaves)]);
    return { kind: "struct", isValid: structureOf(pages, shape.origin).isValid, fields };
  }
  if ("items" in shape) {
    const { kind, origin, items } = shape;
    return { kind, ...structureOf(pages, origin, items.origin), items: nestedArray(items, leaves) };
  }
  const type = shape.kind === "value" ? shape.type : ({ kind: "null" } as const);
  const parts = pages.map(({ array }) => ({ rows: array.length, source: sourceOfArray(type, array) }));
  return { kind: "value", source: joinSources(parts) };
}

/** A source for each shape, with at least the first `maxRows` rows. They are valid until `memory` is used again. */
export async function readRowGroup(
  file: InputFile,
  group: RowGroup,
  shapes: ParquetShape[],
  memory: GroupMemory,
  maxRows: number,
): Promise<ColumnSource[]> {
  memory.reset();
  const read = await inParallel(shapes.flatMap(leavesOf), async (origin) => {
    return [origin.leaf, await readLeaf(file, group, origin, memory, maxRows)] as const;
  });
  const leaves = new Map(read);
  return shapes.map((shape) => sourceOfNested(nestedArray(shape, leaves)));
}
