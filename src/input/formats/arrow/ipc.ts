// Cuts Arrow IPC into pieces that flechette decodes one at a time, so that memory does not grow with the input.
import { CompressionType, getCompressionCodec, setCompressionCodec, tableFromIPC } from "@uwdata/flechette";
import { decompressZstd } from "hyparquet-compressors";
import lz4 from "lz4js";
import { matchColumns, missingColumn } from "../../batch/column-names.ts";
import type { Part, Reading } from "../../batch/reading.ts";
import { openDecoded, type StoredBytes } from "../../source/byte-reader.ts";
import type { Compression } from "../../source/decompress.ts";
import type { ByteReader, InputFile } from "../../source/inputs.ts";
import { decoding, viewOf } from "../columnar/arrays.ts";
import { appendTable, arrowLayout } from "./columns.ts";

/** Something that `tableFromIPC` takes, and the stored bytes that it accounts for. */
interface Piece {
  ipc: Uint8Array | Uint8Array[];
  bytes: number;
}

/** Dictionaries are decoded again with each piece, so a piece holds at least this much, or as much as they do. */
const PIECE_BYTES = 4 << 20;
const FILE_MAGIC_BYTES = 8;
/** A footer's length, then the magic. */
const FILE_END_BYTES = 10;
/** Before the footer lie only padding and the mark that ends a stream. */
const MAX_FOOTER_GAP = 128;
const BLOCK_BYTES = 24;
const CONTINUATION = -1;
const Message = { Schema: 1, Dictionary: 2 };

/** Walks an LZ4 frame itself, as lz4js misplaces the checksums of blocks, which Polars writes. */
function decompressLz4Frame(frame: Uint8Array, size: number): Uint8Array {
  const view = viewOf(frame);
  const output = new Uint8Array(size);
  const flags = frame[4];
  let written = 0;
  // The header may have the content's size and a dictionary's id.
  for (let at = 7 + (flags & 8) + (flags & 1) * 4; view.getUint32(at, true); ) {
    const length = view.getUint32(at, true) & 0x7fffffff;
    const isStored = view.getInt32(at, true) < 0;
    at += 4;
    if (isStored) output.set(frame.subarray(at, at + length), written);
    written = isStored ? written + length : lz4.decompressBlock(frame, output, at, length, written);
    at += length + (flags & 16 ? 4 : 0);
  }
  if (written !== size) throw new Error("an LZ4 frame has the wrong length");
  return output;
}

function registerCodecs(): void {
  const decoders = [
    [CompressionType.LZ4_FRAME, decompressLz4Frame],
    [CompressionType.ZSTD, (bytes: Uint8Array, size: number) => decompressZstd(bytes, new Uint8Array(size))],
  ] as const;
  for (const [id, decode] of decoders) {
    // The registry is shared with the application. Bytes that do not shrink are stored as they are, which is valid.
    if (!getCompressionCodec(id)) setCompressionCodec(id, { decode, encode: (bytes) => bytes });
  }
}

/** The place of a FlatBuffers table's field, by its number, or 0 if it has its default. */
function fieldAt(view: DataView, table: number, field: number): number {
  const directory = table - view.getInt32(table, true);
  const offset = 4 + field * 2 < view.getUint16(directory, true) ? view.getUint16(directory + 4 + field * 2, true) : 0;
  return offset && table + offset;
}

const follow = (view: DataView, at: number) => at + view.getUint32(at, true);
const longAt = (view: DataView, at: number) => (at ? Number(view.getBigInt64(at, true)) : 0);

async function readMore(reader: ByteReader, start: Uint8Array, length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(start.length + length);
  bytes.set(start);
  if ((await reader.read(bytes.subarray(start.length))) < length) throw new Error("a message ends too soon");
  return bytes;
}

/** The fields are those of `Message` and `DictionaryBatch` in Arrow's Message.fbs. */
async function* streamPieces(stored: StoredBytes, compression: Compression | undefined): AsyncGenerator<Piece> {
  let unreported = 0;
  const reader = await openDecoded({ ...stored, file: undefined }, { compression }, 0, (count) => {
    unreported += count;
  });
  let schema: Uint8Array[] = [];
  const dictionaries = new Map<number, Uint8Array[]>();
  const records: Uint8Array[] = [];
  let surplus = 0;
  const piece = (): Piece => {
    const shared = [...dictionaries.values()].flat();
    const bytes = unreported;
    unreported = 0;
    surplus = -shared.reduce((total, message) => total + message.length, 0);
    return { ipc: [...schema, ...shared, ...records.splice(0)], bytes };
  };
  try {
    const prefix = new Uint8Array(8);
    for (let count = await reader.read(prefix); count; count = await reader.read(prefix)) {
      if (count < prefix.length) throw new Error("a message ends too soon");
      if (viewOf(prefix).getInt32(0, true) !== CONTINUATION) throw new Error("something follows that is no message");
      const length = viewOf(prefix).getInt32(4, true);
      // This ends a stream, but another may have been joined to it.
      if (!length) continue;
      const head = await readMore(reader, prefix, length);
      const view = viewOf(head);
      const root = follow(view, prefix.length);
      const message = await readMore(reader, head, longAt(view, fieldAt(view, root, 3)));
      const type = view.getUint8(fieldAt(view, root, 1));
      if (type === Message.Schema) {
        if (records.length) yield piece();
        dictionaries.clear();
        schema = [message];
        yield piece();
      } else if (type === Message.Dictionary) {
        if (records.length) yield piece();
        const header = follow(view, fieldAt(view, root, 2));
        const [id, delta] = [longAt(view, fieldAt(view, header, 0)), fieldAt(view, header, 2)];
        dictionaries.set(id, [...(delta && view.getUint8(delta) ? (dictionaries.get(id) ?? []) : []), message]);
      } else {
        records.push(message);
        surplus += message.length;
        if (surplus >= PIECE_BYTES) yield piece();
      }
    }
    yield piece();
  } finally {
    await reader.close();
  }
}

/** Makes small files of some of a file's blocks, with its footer changed to list those. See Arrow's File.fbs. */
async function* filePieces(file: InputFile): AsyncGenerator<Piece> {
  const readEnd = (length: number) => file.read({ offset: Math.max(0, file.size - length), length });
  const footer = new Uint8Array(
    await readEnd(viewOf(await readEnd(FILE_END_BYTES)).getUint32(0, true) + FILE_END_BYTES),
  );
  const view = viewOf(footer);
  const listAt = (field: number) => {
    const at = fieldAt(view, follow(view, 0), field);
    const list = at && follow(view, at);
    const blocks = Array.from({ length: list && view.getUint32(list, true) }, (_, index) => {
      const entry = list + 4 + index * BLOCK_BYTES;
      return { offset: longAt(view, entry), length: view.getInt32(entry + 8, true) + longAt(view, entry + 16) };
    });
    return { list, blocks };
  };
  const sizeOf = (blocks: { length: number }[]) => blocks.reduce((total, block) => total + block.length, 0);
  const [dictionaries, records] = [listAt(2), listAt(3)];
  const last = records.blocks.reduce((end, { offset, length }) => Math.max(end, offset + length), 0);
  // Files that were joined end with the last one's footer, which lists only as many rows as that one has.
  const end = dictionaries.blocks.reduce((most, { offset, length }) => Math.max(most, offset + length), last);
  if (end && file.size - footer.length - end > MAX_FOOTER_GAP) throw new Error("it seems to be several files joined");
  const pieceOf = async (chosen: typeof records.blocks): Promise<Piece> => {
    const ipc = new Uint8Array(FILE_MAGIC_BYTES + sizeOf(dictionaries.blocks) + sizeOf(chosen) + footer.length);
    ipc.set(new TextEncoder().encode("ARROW1"));
    let at = FILE_MAGIC_BYTES;
    for (const { list, blocks } of [dictionaries, { list: records.list, blocks: chosen }]) {
      if (list) view.setUint32(list, blocks.length, true);
      for (const [index, block] of blocks.entries()) {
        view.setBigInt64(list + 4 + index * BLOCK_BYTES, BigInt(at), true);
        ipc.set(await file.read(block), at);
        at += block.length;
      }
    }
    ipc.set(footer, at);
    return { ipc, bytes: sizeOf(chosen) };
  };

  yield pieceOf([]);
  const least = Math.max(PIECE_BYTES, sizeOf(dictionaries.blocks));
  for (let start = 0, end = 0; start < records.blocks.length; start = end) {
    for (let size = 0; end < records.blocks.length && size < least; end++) size += records.blocks[end].length;
    yield pieceOf(records.blocks.slice(start, end));
  }
}

/** `pieces` starts with one that has no rows. */
async function openPieces(
  name: string,
  pieces: (isPeek: boolean) => AsyncGenerator<Piece>,
  repeatable: boolean,
): Promise<Part> {
  registerCodecs();
  async function* tables(isPeek: boolean) {
    const source = pieces(isPeek);
    const next = async () => {
      const { value } = await source.next();
      return value && { table: tableFromIPC(value.ipc), bytes: value.bytes as number };
    };
    try {
      for (let piece = await decoding(name, "Arrow", next); piece; piece = await decoding(name, "Arrow", next))
        yield piece;
    } finally {
      await source.return(undefined);
    }
  }
  async function* feed(reading: Reading) {
    for await (const { table, bytes } of tables(reading.sampleRows !== undefined)) {
      const { columns, json = [] } = arrowLayout(name, table);
      const missing = matchColumns(reading.names, [...columns, ...json]).indexOf(-1);
      if (missing >= 0) throw missingColumn(`One of the streams joined in ${name}`, reading.names[missing], columns);
      if (table.numRows) yield* await decoding(name, "Arrow", () => appendTable(reading, table, bytes));
    }
  }
  const peeked = tables(true);
  const layout = arrowLayout(name, (await peeked.next()).value.table);
  await peeked.return();
  return { layout, feed, repeatable, isPortable: true };
}

export const openArrowFile = (file: InputFile): Promise<Part> => openPieces(file.name, () => filePieces(file), true);

/** `stored` may be read any number of times, and `final` once. */
export function openArrowStream(
  stored: StoredBytes,
  final: StoredBytes,
  compression: Compression | undefined,
  repeatable: boolean,
): Promise<Part> {
  return openPieces(stored.name, (isPeek) => streamPieces(isPeek ? stored : final, compression), repeatable);
}
