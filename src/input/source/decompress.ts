// Unpacks gzip and Zstandard as they are read.
import { TriecubeError } from "../../errors.ts";
import type { Chunks } from "./inputs.ts";

export type Compression = "gzip" | "zstd";

/** An archive may expand to this many times its size, or to `LEAST_EXPANSION_LIMIT` if that is more. */
const MAX_EXPANSION = 200;
const LEAST_EXPANSION_LIMIT = 256 << 20;

/** The compression that a file's first bytes show. Zstandard may start with a frame of notes, as pzstd writes. */
export function compressionOf([a, b, c, d]: Uint8Array): Compression | undefined {
  if (a === 0x1f && b === 0x8b) return "gzip";
  const isNotes = a >> 4 === 5 && b === 0x2a && c === 0x4d && d === 0x18;
  return isNotes || (a === 0x28 && b === 0xb5 && c === 0x2f && d === 0xfd) ? "zstd" : undefined;
}

/** Throws if `stored` bytes of an archive stand for more than they may. */
export function limitExpansion(name: string, stored: number, expanded: number): void {
  if (expanded <= Math.max(LEAST_EXPANSION_LIMIT, stored * MAX_EXPANSION)) return;
  throw new TriecubeError(
    "LIMIT",
    `${name} expands to more than the limit of ${MAX_EXPANSION} times its size, or 256 MiB. If it is sound, unpack it first.`,
  );
}

/** Safari cannot iterate over a stream. */
export async function* streamItems<Item>(stream: ReadableStream<Item>): AsyncGenerator<Item> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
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

/** The decoder takes its input without waiting, and at most one chunk a step, so one is always kept ready for it. */
async function* unzstd(name: string, chunks: Chunks): Chunks {
  const decoder = new (await import("zstddec/stream")).ZSTDDecoder();
  await decoder.init();
  const source = chunks[Symbol.asyncIterator]();
  let ready: Uint8Array | undefined;
  let [stored, expanded] = [0, 0];
  /** The decoder reports damage only by making no headway. Each sound step takes a byte or gives one. */
  let idleSteps = 0;
  function* input(): Generator<Uint8Array> {
    while (ready) {
      const chunk = ready;
      ready = undefined;
      idleSteps = chunk.length;
      stored += chunk.length;
      yield chunk;
    }
  }
  const steps = decoder.decodeStreaming(input());
  const step = (): Uint8Array | undefined => {
    const { value } = steps.next();
    if (value?.length === 0 && idleSteps-- < 0) throw new Error("its data is invalid");
    return value;
  };
  try {
    for (;;) {
      const next = ready ? undefined : await source.next();
      if (next && !next.done) ready = new Uint8Array(next.value);
      const bytes = step();
      if (!bytes) return;
      expanded += bytes.length;
      limitExpansion(name, stored, expanded);
      if (bytes.length) yield bytes;
    }
  } finally {
    // It frees its memory only at the end of its input, where it also complains of an unfinished frame.
    ready = undefined;
    try {
      while (step());
    } catch {}
    await source.return?.();
  }
}

/** `chunks` must be small and not empty. `gunzip` is a faster way than the web's. */
export async function* decompressed(
  name: string,
  chunks: Chunks,
  compression: Compression,
  gunzip = webGunzip,
): Chunks {
  try {
    yield* compression === "gzip" ? gunzip(chunks) : unzstd(name, chunks);
  } catch (cause) {
    throw unpackingError(name, cause);
  }
}

export function unpackingError(name: string, cause: unknown): TriecubeError {
  if (cause instanceof TriecubeError) return cause;
  const message = `${name} cannot be unzipped: ${(cause as Error).message.replace(/\.$/, "")}. It may be cut short or damaged.`;
  return new TriecubeError("INVALID_INPUT", message, { cause });
}
