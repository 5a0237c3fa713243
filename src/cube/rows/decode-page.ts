// Decodes pages, in the cube's kernel. What a page needs for that is released with the scope.
import type { CellScope } from "../cells/cell-scope.ts";

/** The bytes of a page's bits of presence. */
export const presenceBytes = (rows: number): number => 2 * Math.ceil(rows / 16);

/** Writes a page's 32-bit codes to `out`. */
export function decodeCodes(scope: CellScope, page: Uint8Array, rows: number, out: number): void {
  scope.wasm.decodeStream(scope.put(page), rows, out);
}

/** Writes a page's 64-bit numbers to `out`. If the page has NULLs, `present` takes a byte for each row, and else is 0. */
export function decodeNumbers(scope: CellScope, page: Uint8Array, rows: number, present: number, out: number): void {
  const { wasm } = scope;
  const start = scope.put(page);
  if (present) wasm.bitsToPresence(start, rows, present);
  const numbers = start + (present ? presenceBytes(rows) : 0);
  wasm.decodeNumberPage(numbers, present, rows, scope.allocate(8 * rows + 128), out);
}
