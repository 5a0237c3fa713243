import { contentHash } from "../../kernel/checksum.ts";
import { contentChunks } from "../source/content.ts";
import type { InputFile } from "../source/inputs.ts";

/** A hash can be continued only after a multiple of this. */
const PIECE = 1 << 16;

/** What to hash beside a file's content. */
export interface FingerprintRequest {
  /** Whatever else decides the rows, such as the values in the names of Hive folders. */
  context: string;
  /** The lengths of the beginnings to hash too. */
  lengths: number[];
}

/** The hash of a file's content, and of some of its beginnings by their lengths. */
export interface Fingerprint {
  bytes: number;
  /** Empty until the content has been read. */
  hash: string;
  beginnings: Map<number, string>;
}

export const emptyFingerprint = (): Fingerprint => ({ bytes: 0, hash: "", beginnings: new Map() });

/** Fills an empty fingerprint as the content passes. */
export async function* hashChunks(
  chunks: AsyncIterable<Uint8Array>,
  { context, lengths }: FingerprintRequest,
  print: Fingerprint,
): AsyncGenerator<Uint8Array> {
  const wanted = [...new Set(lengths)].sort((a, b) => b - a);
  const piece = new Uint8Array(PIECE);
  let state = contentHash(new TextEncoder().encode(context));
  const hashSoFar = (): string => contentHash(piece.subarray(0, print.bytes % PIECE), state).toString(16);
  for await (const chunk of chunks) {
    for (let done = 0; done < chunk.length; ) {
      const filled = print.bytes % PIECE;
      const left = Math.min(chunk.length - done, (wanted.at(-1) ?? Infinity) - print.bytes);
      const length = filled === 0 && left >= PIECE ? left - (left % PIECE) : Math.min(left, PIECE - filled);
      const part = chunk.subarray(done, done + length);
      if (length < PIECE) piece.set(part, filled);
      if (filled + length >= PIECE) state = contentHash(length < PIECE ? piece : part, state);
      done += length;
      print.bytes += length;
      if (print.bytes === wanted.at(-1)) print.beginnings.set(wanted.pop() as number, hashSoFar());
    }
    yield chunk;
  }
  print.hash = hashSoFar();
}

/** A file's fingerprint, which is left unfinished if `isStopped` says so. */
export async function hashFile(
  file: InputFile,
  request: FingerprintRequest,
  isStopped: () => unknown = () => false,
): Promise<Fingerprint> {
  const print = emptyFingerprint();
  for await (const _ of hashChunks(contentChunks(file), request, print)) if (isStopped()) break;
  return print;
}
