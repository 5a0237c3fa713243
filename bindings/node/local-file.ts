// A file on this machine as an input.
import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { resolve } from "node:path";
import { pipeline, Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { TriecubeError } from "../../src/errors.ts";
import { changedInput, readStart } from "../../src/input/source/byte-reader.ts";
import type { ByteReader, Chunks, InputFile, InputStream } from "../../src/input/source/inputs.ts";
import { failedOperation } from "../../src/store/file-errors.ts";
import { identifyFile, requireVersion } from "./file-version.ts";
import { nativeDecoder } from "./native-parquet.ts";

/** Reads block, as a trip to the thread pool costs more than they do. Signals and timers get a turn this often. */
const BYTES_A_TURN = 8 << 20;

/** Runs a file operation, and names the path if it fails. */
export function attempt<Result>(path: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (cause) {
    if (cause instanceof TriecubeError) throw cause;
    const { code } = cause as NodeJS.ErrnoException;
    if (code !== "ENOENT" && code !== "ENOTDIR") throw failedOperation("read", path, cause);
    throw new TriecubeError("NOT_FOUND", `There is no file or folder ${path}. Check the path.`, { cause });
  }
}

/** Several times faster than the web's `DecompressionStream`, whose chunks are small. */
export async function* gunzip(chunks: Chunks): Chunks {
  // zlib reads a chunk on another thread, by when its source may have filled it again.
  async function* copies(): Chunks {
    for await (const chunk of chunks) yield new Uint8Array(chunk);
  }
  const { createGunzip } = await import("node:zlib");
  yield* pipeline(Readable.from(copies(), { highWaterMark: 4 }), createGunzip({ chunkSize: 1 << 20 }), () => {});
}

function withDescriptor<Result>(path: string, use: (descriptor: number) => Result): Result {
  return attempt(path, () => {
    const descriptor = openSync(path, "r");
    try {
      return use(descriptor);
    } finally {
      closeSync(descriptor);
    }
  });
}

/** Reads up to `size`, so that rows that are appended meanwhile are left for another build. */
function readFrom(path: string, size: number, version: string, start: number): ByteReader {
  const descriptor = attempt(path, () => openSync(path, "r"));
  let position = start;
  let nextTurn = start + BYTES_A_TURN;
  return {
    async read(target) {
      const length = Math.max(0, Math.min(target.length, size - position));
      for (let filled = 0; filled < length; ) {
        const count = attempt(path, () => readSync(descriptor, target, filled, length - filled, position + filled));
        if (!count) throw changedInput(path);
        filled += count;
      }
      attempt(path, () => requireVersion(descriptor, path, size, version));
      position += length;
      if (position >= nextTurn) {
        nextTurn = position + BYTES_A_TURN;
        await setImmediate();
      }
      return length;
    },
    close: async () => closeSync(descriptor),
  };
}

export function localFile(path: string, size: number, version: string): InputFile {
  const location = resolve(path);
  const check = (): void => withDescriptor(location, (descriptor) => requireVersion(descriptor, path, size, version));
  return {
    name: path,
    size,
    location,
    version,
    async read({ offset, length }) {
      await setImmediate();
      return readStart(readFrom(location, size, version, offset), Math.max(0, Math.min(length, size - offset)));
    },
    readFrom: (offset) => readFrom(location, size, version, offset),
    gunzip,
    decodeParquet: () => nativeDecoder(location, check),
  };
}

/** The file that is at a path now. */
export function openLocalFile(path: string): InputFile {
  const { size, version } = withDescriptor(path, identifyFile);
  return localFile(path, size, version);
}

/** Standard input for `-`, or else a pipe or a device. It is opened when it is first read. */
export function localStream(path: string): InputStream {
  const name = path === "-" ? "standard input" : path;
  async function* chunks(): Chunks {
    try {
      yield* path === "-" ? process.stdin : createReadStream(path);
    } catch (cause) {
      throw failedOperation("read", name, cause);
    }
  }
  return { name, chunks: chunks(), gunzip };
}
