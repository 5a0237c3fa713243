// Decodes pages, in whichever kernel wants their rows.
import type { CubeExports } from "../../kernel/generated/cube.ts";

/** A kernel that has the decoders, and room in it that lasts for the call. */
export interface PageDecoder {
  exports: Pick<CubeExports, "bitsToPresence" | "decodeNumberPage" | "decodeStream">;
  allocate(bytes: number): number;
  put(data: ArrayBufferView): number;
}

/** The bytes of a page's bits of presence. */
export const presenceBytes = (rows: number): number => 2 * Math.ceil(rows / 16);

/** Writes a page's 32-bit codes to `out`. */
export function decodeCodes(decoder: PageDecoder, page: Uint8Array, rows: number, out: number): void {
  decoder.exports.decodeStream(decoder.put(page), rows, out);
}

/** Writes a page's 64-bit numbers to `out`. If the page has NULLs, `present` takes a byte for each row, and else is 0. */
export function decodeNumbers(
  decoder: PageDecoder,
  page: Uint8Array,
  rows: number,
  present: number,
  out: number,
): void {
  const { exports } = decoder;
  const start = decoder.put(page);
  if (present) exports.bitsToPresence(start, rows, present);
  const numbers = start + (present ? presenceBytes(rows) : 0);
  exports.decodeNumberPage(numbers, present, rows, decoder.allocate(8 * rows + 128), out);
}
