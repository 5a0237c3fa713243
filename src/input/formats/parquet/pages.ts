// Decodes the pages of one column chunk. The kernel takes the common encodings, and hyparquet the rest.
import CRC32 from "crc-32";
import type { ColumnMetaData, Compressors } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { decompressPage, readDataPage, readDataPageV2 } from "hyparquet/src/datapage.js";
import type { ArrowArray } from "../../source/arrow-shapes.ts";
import { viewOf } from "../columnar/arrays.ts";
import type { GroupMemory } from "./group-memory.ts";
import type { FieldOrigin } from "./schema.ts";
import { arrayOfCells, asStored, countDefined, decodeRuns, indexedArray, plainArray, spreadArray } from "./values.ts";

type PageHeader = ReturnType<typeof parquetHeader>;

/** The levels of a page's entries. Each kind may be absent where all are the greatest that the schema allows. */
export interface Levels {
  definitions?: Int32Array;
  repetitions?: Int32Array;
}

export interface ParquetPage extends Levels {
  entries: number;
  /** A value or NULL for each entry that has a place. */
  array: ArrowArray;
}

/** A column chunk, and what decoding it takes. */
export interface ColumnChunk {
  metadata: ColumnMetaData;
  origin: FieldOrigin;
  compressors: Compressors;
  memory: GroupMemory;
}

const bitsFor = (largest: number): number => 32 - Math.clz32(largest);

/** Whether encoded levels are one run of `level`, as those of a column with no NULL are. A run's length has an even header. */
function isOneRun(levels: Uint8Array, level: number, entries: number): boolean {
  let [header, at] = [0, 0];
  do header += (levels[at] & 0x7f) * 128 ** at;
  while (levels[at++] >= 0x80);
  return header % 2 === 0 && header / 2 >= entries && levels[at] === level;
}

/** A data page's levels, and the bytes of its values. */
function openPage(
  header: PageHeader,
  stored: Uint8Array,
  { metadata: { codec }, origin, compressors, memory }: ColumnChunk,
  entries: number,
) {
  const second = header.data_page_header_v2;
  const inflate = (bytes: Uint8Array, size: number) => (size ? decompressPage(bytes, size, codec, compressors) : bytes);
  // The second version states the levels' lengths in its header, and leaves them uncompressed.
  const page = second ? stored : inflate(stored, header.uncompressed_page_size);
  let at = 0;
  const levels = (largest: number, statedLength: number | undefined) => {
    if (!second && !largest) return undefined;
    const start = second ? at : at + 4;
    at = start + (statedLength ?? viewOf(page).getUint32(at, true));
    const encoded = page.subarray(start, at);
    if (!largest || (!origin.lists && isOneRun(encoded, largest, entries))) return undefined;
    return decodeRuns(memory, encoded, bitsFor(largest), entries);
  };
  const repetitions = levels(origin.lists, second?.repetition_levels_byte_length);
  const definitions = levels(origin.defined, second?.definition_levels_byte_length);
  const rest = page.subarray(at);
  const values = second && second.is_compressed !== false ? inflate(rest, header.uncompressed_page_size - at) : rest;
  return { repetitions, definitions, values };
}

function decodeWithHyparquet(
  header: PageHeader,
  stored: Uint8Array,
  { metadata: { codec }, origin: { path }, compressors }: ColumnChunk,
) {
  const leaf = path[path.length - 1];
  const element = asStored(leaf.element);
  const decoder = { type: element.type, element, schemaPath: path, codec, compressors } as Parameters<
    typeof readDataPageV2
  >[2];
  const { definitionLevels, repetitionLevels, dataPage } = header.data_page_header
    ? readDataPage(
        decompressPage(stored, header.uncompressed_page_size, codec, compressors),
        header.data_page_header,
        decoder,
      )
    : readDataPageV2(stored, header, decoder);
  const orAbsent = (levels: ArrayLike<number>) => (levels.length ? Int32Array.from(levels) : undefined);
  return {
    definitions: orAbsent(definitionLevels),
    repetitions: orAbsent(repetitionLevels),
    dense: arrayOfCells(dataPage, leaf.element),
  };
}

/** Decodes a chunk's pages, and checks those that have a checksum. Of a field in no list, `maxRows` may be enough. */
export function decodePages(bytes: Uint8Array, chunk: ColumnChunk, maxRows: number): ParquetPage[] {
  const { metadata, origin, compressors, memory } = chunk;
  const { element } = origin.path[origin.path.length - 1];
  const reader = { view: viewOf(bytes), offset: 0 };
  const pages: ParquetPage[] = [];
  let dictionary: ArrowArray | undefined;
  for (let left = Math.min(Number(metadata.num_values), origin.lists ? Infinity : maxRows); left > 0; ) {
    const header = parquetHeader(reader);
    const stored = bytes.subarray(reader.offset, reader.offset + header.compressed_page_size);
    reader.offset += stored.length;
    if (stored.length !== header.compressed_page_size) throw new Error("a page ends too soon");
    if (header.crc !== undefined && CRC32.buf(stored) !== (header.crc | 0)) {
      throw new Error(`a page of column "${metadata.path_in_schema.join(".")}" fails its checksum`);
    }
    if (header.dictionary_page_header) {
      const plain = decompressPage(stored, header.uncompressed_page_size, metadata.codec, compressors);
      dictionary = plainArray(memory, plain, header.dictionary_page_header.num_values, element);
    }
    const data = header.data_page_header ?? header.data_page_header_v2;
    if (!data) continue;
    const { encoding } = data;
    const isCommon = encoding.startsWith("PLAIN") || encoding === "RLE_DICTIONARY";
    const entries = isCommon ? Math.min(data.num_values, left) : data.num_values;
    let decoded: Levels & { dense: ArrowArray };
    if (isCommon) {
      const { values, ...levels } = openPage(header, stored, chunk, entries);
      const count = levels.definitions ? countDefined(levels.definitions, origin) : entries;
      const dense =
        encoding === "PLAIN"
          ? plainArray(memory, values, count, element)
          : indexedArray(memory, values, count, dictionary);
      decoded = { ...levels, dense };
    } else {
      decoded = decodeWithHyparquet(header, stored, chunk);
    }
    const { dense, definitions, repetitions } = decoded;
    const array = definitions && dense.length < entries ? spreadArray(memory, dense, definitions, origin) : dense;
    pages.push({ entries, array, definitions, repetitions });
    left -= entries;
  }
  return pages;
}
