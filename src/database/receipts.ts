// A receipt lets an append recognise a file that the cube holds already, under whatever name.

import type { Retention } from "../cube/model/schema.ts";
import { TriecubeError } from "../errors.ts";
import { contentHash } from "../kernel/checksum.ts";
import type { CubeState, Receipt } from "./cube-state.ts";
import { formatDays, unionOfDays } from "./days.ts";

/** A hash can be continued only after a multiple of this. */
const PIECE = 1 << 16;

/** The hash of a file's content, and of its beginnings of the lengths that receipts have. */
export class Fingerprint {
  readonly name: string;
  bytes = 0;
  /** Empty until the content has been read. */
  hash = "";
  readonly #context: string;
  readonly #receipts: readonly Receipt[];
  readonly #beginnings = new Map<number, string>();

  /** `context` is whatever else decides the rows, such as the values in the names of Hive folders. */
  constructor(name: string, context: string, receipts: readonly Receipt[]) {
    this.name = name;
    this.#context = context;
    this.#receipts = receipts;
  }

  /** Hashes the content as it passes. */
  async *read(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const wanted = [...new Set(this.#receipts.map(({ bytes }) => bytes))].sort((a, b) => b - a);
    const piece = new Uint8Array(PIECE);
    let state = contentHash(new TextEncoder().encode(this.#context));
    const hashSoFar = (): string => contentHash(piece.subarray(0, this.bytes % PIECE), state).toString(16);
    for await (const chunk of chunks) {
      for (let done = 0; done < chunk.length; ) {
        const filled = this.bytes % PIECE;
        const length = Math.min(chunk.length - done, PIECE - filled, (wanted.at(-1) ?? Infinity) - this.bytes);
        const part = chunk.subarray(done, done + length);
        if (length < PIECE) piece.set(part, filled);
        if (filled + length === PIECE) state = contentHash(length < PIECE ? piece : part, state);
        done += length;
        this.bytes += length;
        if (this.bytes === wanted.at(-1)) this.#beginnings.set(wanted.pop() as number, hashSoFar());
      }
      yield chunk;
    }
    this.hash = hashSoFar();
  }

  /** Whether this receipt's length was known in time to tell if the content extends it. */
  canJudge({ bytes }: Receipt): boolean {
    return bytes >= this.bytes || this.#beginnings.has(bytes);
  }

  /** Whether the cube holds this content. Throws if it holds only a part, as adding that again would count it twice. */
  isHeld(receipts: readonly Receipt[]): boolean {
    const { name, bytes, hash } = this;
    const same = receipts.filter((receipt) => receipt.bytes === bytes && receipt.hash === hash);
    if (same.some(({ partial }) => partial !== true)) return true;
    if (same.length > 0) {
      throw new TriecubeError(
        "OVERLAP",
        `The cube still holds a part of ${name}: its rows of ${formatDays(same[0].days) || "no day"}. Load it with --replace, or append only the rows that are missing.`,
      );
    }
    const extended = receipts.find((receipt) => this.#beginnings.get(receipt.bytes) === receipt.hash);
    if (!extended) return false;
    throw new TriecubeError(
      "OVERLAP",
      `${name} only extends ${extended.name}, whose ${extended.bytes} bytes the cube holds already. Load it with --replace, or append only the new rows.`,
    );
  }
}

/** A cube's receipts once its retention period is `next`. If that is longer, expired rows are missing like any others. */
export function receiptsUnder(next: Retention | null | undefined, { schema, receipts }: CubeState): Receipt[] {
  if ((next?.days ?? Infinity) <= (schema.retention?.days ?? Infinity)) return receipts;
  return receipts.map((receipt) => (receipt.partial ? { ...receipt, partial: true } : receipt));
}

/** Joins the parts of each file's receipt. One that is again as it was in `originals` is no longer partial. */
export function joinReceipts(parts: readonly Receipt[], originals: readonly Receipt[]): Receipt[] {
  const joined = new Map<string, Receipt>();
  for (const part of parts) {
    const other = joined.get(part.hash) ?? part;
    const days = unionOfDays([other, part]);
    joined.set(part.hash, { ...other, days, undated: other.undated || part.undated });
  }
  for (const original of originals) {
    const receipt = joined.get(original.hash);
    const isAsItWas = receipt?.undated === original.undated && `${receipt.days}` === `${original.days}`;
    if (isAsItWas) joined.set(original.hash, original);
  }
  return [...joined.values()];
}
