// Finds each input's format, and the reader for it. Readers of all but text load when they are first needed.
import { TriecubeError } from "../../errors.ts";
import { inParallel } from "../../store/in-parallel.ts";
import type { Part, RowFeed } from "../batch/reading.ts";
import type { CsvLayout, JsonLayout, Split } from "../batch/split.ts";
import { decodedChunks, isPlain, openDecoded, readStart, type StoredBytes, storedFile } from "../source/byte-reader.ts";
import { type Compression, compressionOf } from "../source/decompress.ts";
import { isHiddenName } from "../source/hidden-names.ts";
import {
  type InputFile,
  type InputOptions,
  type InputStream,
  isFile,
  isRows,
  isStream,
  type OpenedInput,
} from "../source/inputs.ts";
import { blobFile } from "../source/list-inputs.ts";
import { Rewindable } from "../source/rewindable.ts";
import type { ZipEntry } from "../source/zip.ts";
import { csvFeed } from "./csv/feed.ts";
import { refuseForeignBytes } from "./foreign.ts";
import { jsonFeed } from "./json/feed.ts";
import { openRows } from "./objects/feed.ts";
import { textLayout } from "./text-layout.ts";

/** Bytes whose start may be looked at any number of times through `peeked`, and which are then read from `final`. */
interface Bytes {
  peeked: StoredBytes;
  final: StoredBytes;
  repeatable: boolean;
  format?: OpenedInput["format"];
  isInArchive?: boolean;
}

/** As far as a tar archive's mark. */
const MAGIC_BYTES = 264;
/** An archive's files are opened so many at a time. */
const ENTRIES_AT_ONCE = 4;
/** Files that are packed beside data to explain it. */
const NOTES = /(?:^|\/)(?:read ?me|licen[cs]e|notice|changelog)(?:\.(?:txt|md|html?|pdf))?$/i;

const repeatableBytes = (stored: StoredBytes): Bytes => ({ peeked: stored, final: stored, repeatable: true });

export function textFeed(stored: StoredBytes, layout: CsvLayout | JsonLayout): RowFeed {
  return layout.format === "csv" ? csvFeed(stored) : jsonFeed(stored, layout);
}

function divideText(file: InputFile, start: number, targetBytes: number): Pick<Split, "range" | "bytes">[] {
  const count = Math.max(1, Math.ceil((file.size - start) / targetBytes));
  const cut = (index: number) => start + Math.floor(((file.size - start) / count) * index);
  return Array.from({ length: count }, (_, index) => {
    const end = index === count - 1 ? file.size : cut(index + 1);
    return { range: { start: cut(index), end, startsRow: index === 0 }, bytes: end - (index ? cut(index) : 0) };
  });
}

/** Some formats are read from their end, so a stream of one is held whole. */
async function asFile({ final }: Bytes, compression: Compression | undefined): Promise<InputFile> {
  if (final.file && !compression) return final.file;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for await (const chunk of decodedChunks(final, { compression })) chunks.push(new Uint8Array(chunk));
  return { ...blobFile(new Blob(chunks), final.name), gunzip: final.gunzip };
}

export const listEntries = async (file: InputFile): Promise<ZipEntry[]> =>
  (await import("../source/zip.ts")).listZip(file);

export function openEntry(entry: ZipEntry, options: InputOptions): Promise<Part[]> {
  return openBytes({ ...repeatableBytes(entry), isInArchive: true }, options);
}

async function openZip(file: InputFile, options: InputOptions, isInArchive?: boolean): Promise<Part[]> {
  const entries = await listEntries(file);
  const has = (path: RegExp): boolean => entries.some((entry) => path.test(entry.path));
  if (has(/^xl\/workbook\.xml$/)) {
    const sheet = await (await import("./workbook.ts")).sheetAsCsv(file, entries, options.sheet);
    const asCsv: InputOptions = { columns: options.columns, delimiter: ",", quoting: "double" };
    const parts = await openBytes({ ...repeatableBytes(storedFile(sheet)), format: "csv" }, asCsv);
    return parts.map((part) => ({ ...part, isPortable: false, divide: undefined, bytes: sheet.size }));
  }
  const refuse = (finding: string) => new TriecubeError("UNSUPPORTED", `${file.name} is ${finding}`);
  if (has(/^(?:\[Content_Types\]\.xml|mimetype|Index\/Document\.iwa)$/)) {
    throw refuse("an office document other than an .xlsx workbook. Save it as .xlsx or CSV.");
  }
  if (isInArchive) throw refuse("an archive inside another. Unpack the outer one first.");
  const isData = ({ path }: ZipEntry): boolean =>
    !NOTES.test(path) && !path.split("/").some((name) => name !== "." && isHiddenName(name));
  if (has(/(?:^|\/)(?:_delta_log|\.hoodie)\/|\.metadata\.json$/)) {
    throw refuse("a Delta Lake, Hudi or Iceberg table, which also keeps deleted rows. Export its current rows.");
  }
  const open = async ([entry, stored]: [number, ZipEntry]): Promise<Part[]> =>
    (await openEntry(stored, options)).map((part) => ({
      ...part,
      divide: undefined,
      entry,
      name: stored.name,
      bytes: stored.storedSize,
    }));
  const data = [...entries.entries()].filter(([, entry]) => isData(entry));
  return (await inParallel(data, open, ENTRIES_AT_ONCE)).flat();
}

async function openText(
  bytes: Bytes,
  compression: Compression | undefined,
  start: Uint8Array,
  options: InputOptions,
): Promise<Part[]> {
  const { peeked, final, repeatable } = bytes;
  const found = await textLayout(peeked, { compression, start, format: bytes.format }, options);
  if (!found) return [];
  const { layout, census } = found;
  const { file } = peeked;
  const isDivisible = file && isPlain(layout) && layout.isDivisible;
  const part: Part = {
    layout,
    census,
    feed: (reading) => textFeed(reading.sampleRows === undefined ? final : peeked, layout)(reading),
    repeatable,
    isPortable: true,
    divide: isDivisible ? (targetBytes) => divideText(file, layout.start, targetBytes) : undefined,
  };
  return [part];
}

async function openBytes(bytes: Bytes, options: InputOptions): Promise<Part[]> {
  const { peeked, final, repeatable } = bytes;
  const readMagic = async (compression?: Compression) =>
    readStart(await openDecoded(peeked, { compression }, 0), MAGIC_BYTES);
  let start = await readMagic();
  if (bytes.format) return openText(bytes, undefined, start, options);
  const compression = compressionOf(start);
  if (compression) start = await readMagic(compression);
  const magic = String.fromCharCode(...start);
  refuseForeignBytes(peeked.name, magic);

  if (magic.startsWith("\xff\xff\xff\xff")) {
    return [await (await import("./arrow/ipc.ts")).openArrowStream(peeked, final, compression, repeatable)];
  }
  const [parquet, arrow] = [magic.startsWith("PAR1"), magic.startsWith("ARROW1")];
  const zip = magic.startsWith("PK\x03\x04") || magic.startsWith("PK\x05\x06");
  if (!parquet && !arrow && !zip) return openText(bytes, compression, start, options);
  const file = await asFile(bytes, compression);
  const parts = zip
    ? await openZip(file, options, bytes.isInArchive)
    : parquet
      ? [await (await import("./parquet/open.ts")).openParquet(file)]
      : [await (await import("./arrow/ipc.ts")).openArrowFile(file)];
  return file === peeked.file ? parts : parts.map((part) => ({ ...part, isPortable: false }));
}

async function openStream(input: InputStream, options: InputOptions): Promise<Part[]> {
  const { name, gunzip, format } = input;
  const chunks = new Rewindable(input.chunks, (chunk) => new Uint8Array(chunk));
  const close = () => chunks.close();
  const peeked = { name, gunzip, chunks: () => chunks.peek() };
  try {
    const final = { ...peeked, chunks: () => chunks.consume() };
    return (await openBytes({ peeked, final, repeatable: false, format }, options)).map((part) => ({ ...part, close }));
  } catch (error) {
    await close();
    throw error;
  }
}

/** An input's parts: one for each file of an archive, none if it is empty, and otherwise one. */
export async function openParts(input: OpenedInput, options: InputOptions): Promise<Part[]> {
  if (isFile(input)) return openBytes({ ...repeatableBytes(storedFile(input)), format: input.format }, options);
  if (isStream(input)) return openStream(input, options);
  if (isRows(input)) return [await openRows(input)];
  return [(await import("./arrow/columns.ts")).openArrowTable(input.name, input.table)];
}
