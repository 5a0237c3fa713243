import { TriecubeError } from "../../errors.ts";
import type { ByteReader, Chunks, InputFile } from "./inputs.ts";

/** Safari cannot iterate over a stream. */
export async function* streamItems<Item>(stream: ReadableStream<Item>): AsyncGenerator<Item> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** How text is stored. */
export interface Coding {
  gzip: boolean;
  /** Absent for UTF-8. */
  encoding?: string;
}

/** Stored bytes: a file, or a way to go through a stream from its start. */
export interface StoredBytes {
  name: string;
  file?: InputFile;
  chunks(): Chunks;
  gunzip?(chunks: Chunks): Chunks;
}

const FIRST_RANGE = 1 << 18;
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
  const reader = await openDecoded(storedFile(file), { gzip: false }, 0);
  const buffer = new Uint8Array(Math.min(FIRST_RANGE, file.size));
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

/** Writes a chunk only once the last is taken: a pipe in Node would read thousands ahead. */
async function* webGunzip(chunks: Chunks): Chunks {
  const { readable, writable } = new DecompressionStream("gzip");
  const writer = writable.getWriter();
  let unread: { error: unknown } | undefined;
  const feed = async (): Promise<void> => {
    for await (const chunk of chunks) await writer.write(new Uint8Array(chunk));
    await writer.close();
  };
  feed().catch((error) => {
    if (error instanceof TriecubeError) unread = { error };
    return writer.abort(error).catch(() => {});
  });
  try {
    yield* streamItems(readable);
  } catch (error) {
    throw unread ? unread.error : error;
  }
}

async function* unzipped({ name, gunzip = webGunzip }: StoredBytes, chunks: Chunks): Chunks {
  try {
    yield* gunzip(chunks);
  } catch (cause) {
    if (cause instanceof TriecubeError) throw cause;
    const message = `${name} cannot be unzipped: ${(cause as Error).message}. It may be cut short or damaged.`;
    throw new TriecubeError("INVALID_INPUT", message, { cause });
  }
}

/** Text as UTF-8. What is invalid in its own encoding stays invalid, so that a scanner reports it on its line. */
async function* transcoded(chunks: Chunks, encoding: string): Chunks {
  const lenient = new TextDecoder(encoding);
  const strict = new TextDecoder(encoding, { fatal: true });
  let isValid = true;
  const encode = (chunk?: Uint8Array) => {
    const options = { stream: chunk !== undefined };
    try {
      if (isValid) strict.decode(chunk, options);
    } catch {
      isValid = false;
    }
    const bytes = new TextEncoder().encode(lenient.decode(chunk, options));
    if (isValid) return bytes;
    // Spoils each replacement character, EF BF BD.
    for (let at = bytes.indexOf(0xef); at >= 0; at = bytes.indexOf(0xef, at + 1)) {
      if (bytes[at + 1] === 0xbf && bytes[at + 2] === 0xbd) bytes[at] = 0xff;
    }
    return bytes;
  };
  for await (const chunk of chunks) yield encode(chunk);
  yield encode();
}

/** The bytes unzipped, and as UTF-8 if they have an encoding. `onBytes` counts the stored ones. */
export function decodedChunks(
  stored: StoredBytes,
  coding: Coding,
  onBytes: (count: number) => void = () => {},
): Chunks {
  let chunks = pieces(stored.chunks(), onBytes);
  if (coding.gzip) chunks = unzipped(stored, chunks);
  return coding.encoding ? transcoded(chunks, coding.encoding) : chunks;
}

export const isPlain = (coding: Coding): boolean => !coding.gzip && !coding.encoding;

/** Reads decoded bytes from an offset. Only a plain file gets there without reading what lies before. */
export async function openDecoded(
  stored: StoredBytes,
  coding: Coding,
  offset: number,
  onBytes?: (count: number) => void,
): Promise<ByteReader> {
  const { file } = stored;
  if (file && isPlain(coding)) return file.readFrom?.(offset) ?? chunkReader(fileChunks(file, offset));
  const reader = chunkReader(decodedChunks(stored, coding, onBytes));
  await reader.read(new Uint8Array(offset));
  return reader;
}
