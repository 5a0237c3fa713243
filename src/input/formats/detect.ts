// Finds each input's format, and the reader for it. Readers of columnar formats load when they are first needed.
import { TriecubeError } from "../../errors.ts";
import type { Feed, Part } from "../batch/reading.ts";
import type { CsvLayout, JsonLayout, Split } from "../batch/split.ts";
import {
  chunkReader,
  decodedChunks,
  isPlain,
  openDecoded,
  readStart,
  reusedChunks,
  type StoredBytes,
  storedFile,
} from "../source/byte-reader.ts";
import {
  type Chunks,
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
import { rowsFeed, rowsLayout } from "./objects.ts";
import { csvFeed } from "./text/csv.ts";
import { textLayout } from "./text/head.ts";
import { jsonFeed } from "./text/json.ts";

const MAGIC_BYTES = 8;
const GZIP_MAGIC = "\x1f\x8b";
const REFUSED: [magic: string, format: string, remedy: string][] = [
  ["PK\x03\x04", "a ZIP archive or an Excel workbook", "Unpack it, or save it as CSV."],
  ["\xd0\xcf\x11\xe0", "an Excel workbook", "Save it as CSV."],
  ["\x28\xb5\x2f\xfd", "compressed with Zstandard", "Unpack it, or use gzip."],
  ["\xfd7zXZ", "compressed with xz", "Unpack it, or use gzip."],
  ["BZh91AY&", "compressed with bzip2", "Unpack it, or use gzip."],
  ["Obj\x01", "Avro", "Export it as Parquet, CSV or JSON."],
  ["SQLite f", "an SQLite database", "Export it as Parquet, CSV or JSON."],
];

const startsWith = (bytes: Uint8Array, magic: string) => String.fromCharCode(...bytes).startsWith(magic);

export function textFeed(stored: StoredBytes, layout: CsvLayout | JsonLayout): Feed {
  return layout.format === "csv" ? csvFeed(stored, layout) : jsonFeed(stored, layout);
}

function divideText(file: InputFile, start: number, targetBytes: number): Pick<Split, "range" | "bytes">[] {
  const count = Math.max(1, Math.ceil((file.size - start) / targetBytes));
  const cut = (index: number) => start + Math.floor(((file.size - start) / count) * index);
  return Array.from({ length: count }, (_, index) => {
    const end = index === count - 1 ? file.size : cut(index + 1);
    return { range: { start: cut(index), end, startsRow: index === 0 }, bytes: end - (index ? cut(index) : 0) };
  });
}

/** `stored` may be read any number of times, and `final` once. Gives `undefined` for blank text. */
async function openBytes(stored: StoredBytes, final: StoredBytes, options: InputOptions): Promise<Part | undefined> {
  const readMagic = async (gzip: boolean) => readStart(await openDecoded(stored, { gzip }, 0), MAGIC_BYTES);
  let magic = await readMagic(false);
  const gzip = startsWith(magic, GZIP_MAGIC);
  if (gzip) magic = await readMagic(true);
  const { file, name } = stored;
  const [, format, remedy] = REFUSED.find(([start]) => startsWith(magic, start)) ?? [];
  if (format) throw new TriecubeError("UNSUPPORTED", `${name} is ${format}, which triecube does not read. ${remedy}`);

  if (startsWith(magic, "PAR1") || startsWith(magic, "ARROW1")) {
    const open = startsWith(magic, "PAR1")
      ? (await import("./columnar/parquet.ts")).openParquet
      : (await import("./columnar/arrow-ipc.ts")).openArrowFile;
    if (file && !gzip) return open(file);
    // These formats are read from their end, so a stream of one is held whole.
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    for await (const chunk of decodedChunks(final, { gzip })) chunks.push(new Uint8Array(chunk));
    return { ...(await open(blobFile(new Blob(chunks), name))), isPortable: false };
  }
  if (startsWith(magic, "\xff\xff\xff\xff")) {
    return (await import("./columnar/arrow-ipc.ts")).openArrowStream(stored, final, gzip);
  }
  const layout = await textLayout(stored, gzip, magic, options);
  if (!layout) return undefined;
  const isDivisible = file && isPlain(layout) && layout.isDivisible;
  return {
    layout,
    feed: (reading) => textFeed(reading.sampleRows === undefined ? final : stored, layout)(reading),
    repeatable: file !== undefined,
    isPortable: true,
    divide: isDivisible ? (targetBytes) => divideText(file, layout.start, targetBytes) : undefined,
  };
}

/** Gives `undefined` for an input with nothing in it. */
export async function openPart(input: OpenedInput, options: InputOptions): Promise<Part | undefined> {
  const { name, gunzip } = input;
  if (isFile(input)) return openBytes(storedFile(input), storedFile(input), options);
  if (isStream(input)) {
    const chunks = new Rewindable(input.chunks, (chunk) => new Uint8Array(chunk));
    const close = () => chunks.close();
    const peeked = { name, gunzip, chunks: () => chunks.peek() };
    const part = await openBytes(peeked, { ...peeked, chunks: () => chunks.consume() }, options).catch(
      async (error) => {
        await close();
        throw error;
      },
    );
    return part && { ...part, close };
  }
  if (!isRows(input)) return (await import("./columnar/arrow.ts")).openArrowTable(input.table);
  const lists = new Rewindable(input.rows);
  const first: unknown[] = (await lists.peek().next()).value ?? [];
  return {
    layout: rowsLayout(name, first),
    feed: rowsFeed((isSample) => (isSample ? lists.peek() : lists.consume())),
    repeatable: false,
    isPortable: false,
    close: () => lists.close(),
  };
}

/** An input's bytes, unzipped if they are gzip. A chunk is valid until the next, and a stream is consumed. */
export async function* contentChunks(input: InputFile | InputStream): Chunks {
  const chunks = new Rewindable(isFile(input) ? reusedChunks(input) : input.chunks, (chunk) => new Uint8Array(chunk));
  const gzip = startsWith(await readStart(chunkReader(chunks.peek()), MAGIC_BYTES), GZIP_MAGIC);
  yield* gzip ? decodedChunks({ ...input, chunks: () => chunks.consume() }, { gzip }) : chunks.consume();
}
