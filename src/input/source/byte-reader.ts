import { TriecubeError } from "../../errors.ts";
import { type Compression, decompressed } from "./decompress.ts";
import { transcoded } from "./encoding.ts";
import type { ByteReader, Chunks, InputFile } from "./inputs.ts";

/** How text is stored. */
export interface TextCoding {
  compression?: Compression;
  /** Absent for UTF-8. */
  encoding?: string;
}

/** Stored bytes: a file, or a way to go through a stream from its start. */
export interface StoredBytes {
  name: string;
  file?: InputFile;
  chunks(): Chunks;
  gunzip?(chunks: Chunks): Chunks;
  /** Told how far the bytes have been unpacked, so that it can refuse more. */
  onExpanded?(bytes: number): void;
}

const FIRST_RANGE = 1 << 18;
const REUSED_BYTES = 1 << 20;
/** Large enough that a remote store's delay hardly counts. */
const LARGEST_RANGE = 1 << 23;
/** Stored bytes are unzipped and decoded in pieces of this size, which bounds what they swell to. */
const PIECE = 1 << 16;

/** Once a reader has shown that it wants more than a file's head, the next chunk is fetched while it works. */
async function* fileChunks(file: InputFile, offset = 0): Chunks {
  let length = FIRST_RANGE;
  const read = () => file.read({ offset, length: Math.min(length, file.size - offset) });
  for (let ahead: Promise<Uint8Array> | undefined; offset < file.size; ) {
    const chunk = await (ahead ?? read());
    if (!chunk.length) throw changedInput(file.name);
    offset += chunk.length;
    length = Math.min(length * 2, LARGEST_RANGE);
    ahead = offset < file.size && length > 4 * FIRST_RANGE ? read() : undefined;
    // It is awaited only if the reader goes on.
    ahead?.catch(() => {});
    yield chunk;
  }
}

/** A file's bytes, in one buffer that stays in the processor's cache and is filled again for each chunk. */
export async function* reusedChunks(file: InputFile): Chunks {
  const reader = await openDecoded(storedFile(file), {}, 0);
  const buffer = new Uint8Array(Math.min(REUSED_BYTES, file.size));
  try {
    for (let count = await reader.read(buffer); count; count = await reader.read(buffer))
      yield buffer.subarray(0, count);
  } finally {
    await reader.close();
  }
}

export function changedInput(name: string): TriecubeError {
  return new TriecubeError("IO", `${name} was changed or replaced while it was read. Try again once it is complete.`);
}

export function storedFile(file: InputFile): StoredBytes {
  return { name: file.name, file, chunks: () => fileChunks(file), gunzip: file.gunzip };
}

export function chunkReader(chunks: Chunks): ByteReader {
  const iterator = chunks[Symbol.asyncIterator]();
  let chunk: Uint8Array = new Uint8Array();
  return {
    async read(target) {
      let filled = 0;
      while (filled < target.length) {
        if (!chunk.length) {
          const next = await iterator.next();
          if (next.done) break;
          chunk = next.value;
        }
        const piece = chunk.subarray(0, target.length - filled);
        target.set(piece, filled);
        filled += piece.length;
        chunk = chunk.subarray(piece.length);
      }
      return filled;
    },
    close: async () => void (await iterator.return?.()),
  };
}

/** Up to `length` bytes. It closes the reader. */
export async function readStart(reader: ByteReader, length: number): Promise<Uint8Array> {
  try {
    const bytes = new Uint8Array(length);
    return bytes.subarray(0, await reader.read(bytes));
  } finally {
    await reader.close();
  }
}

async function* pieces(chunks: Chunks, onBytes: (count: number) => void): Chunks {
  for await (const chunk of chunks) {
    for (let offset = 0; offset < chunk.length; offset += PIECE) {
      onBytes(Math.min(PIECE, chunk.length - offset));
      yield chunk.subarray(offset, offset + PIECE);
    }
  }
}

async function* counted(chunks: Chunks, { onExpanded }: StoredBytes): Chunks {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    onExpanded?.(bytes);
    yield chunk;
  }
}

/** The bytes unpacked, and as UTF-8 if they have an encoding. `onBytes` counts the stored ones. */
export function decodedChunks(
  stored: StoredBytes,
  coding: TextCoding,
  onBytes: (count: number) => void = () => {},
): Chunks {
  let chunks = pieces(stored.chunks(), onBytes);
  if (coding.compression)
    chunks = counted(decompressed(stored.name, chunks, coding.compression, stored.gunzip), stored);
  return coding.encoding ? transcoded(chunks, coding.encoding) : chunks;
}

export const isPlain = (coding: TextCoding): boolean => !coding.compression && !coding.encoding;

/** Reads decoded bytes from an offset. Only a plain file gets there without reading what lies before. */
export async function openDecoded(
  stored: StoredBytes,
  coding: TextCoding,
  offset: number,
  onBytes?: (count: number) => void,
): Promise<ByteReader> {
  const { file } = stored;
  if (file && isPlain(coding)) return file.readFrom?.(offset) ?? chunkReader(fileChunks(file, offset));
  const reader = chunkReader(decodedChunks(stored, coding, onBytes));
  const skipped = new Uint8Array(Math.min(offset, FIRST_RANGE));
  for (let left = offset; left > 0; left -= skipped.length) await reader.read(skipped.subarray(0, left));
  return reader;
}
