import { checksumModule } from "./generated/checksum.ts";

/** A multiple of the kernel's piece size that stays in the processor's cache. */
const WINDOW = 1 << 18;
/** Its address, once it has one. */
let window = 0;

/** A 64-bit hash of `bytes`. Passing an earlier result continues it, if that covered a multiple of 64 KiB. */
export function contentHash(bytes: Uint8Array, state = 0n): bigint {
  const kernel = checksumModule.shared;
  window ||= kernel.allocate(WINDOW);
  let hash = state;
  for (let done = 0; done < bytes.length; done += WINDOW) {
    const piece = bytes.subarray(done, done + WINDOW);
    kernel.bytes.set(piece, window);
    hash = kernel.exports.extendChecksum(hash, window, piece.length);
  }
  return BigInt.asUintN(64, hash);
}

/** The 32-bit checksum that stored bytes carry. */
export function checksum(bytes: Uint8Array): number {
  return Number(BigInt.asUintN(32, contentHash(bytes)));
}
