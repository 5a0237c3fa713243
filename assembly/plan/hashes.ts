// 64-bit hashes of rows. A combination's hash is the sum of its columns' hashes, each made with its own salt.
import { xxh64 } from "../checksum";
import { cellAt, codeAt, codeMask } from "../cube/packed";

/** The finalizer of SplitMix64. */
export function mix(value: u64): u64 {
  let x = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/** Never 0, which stands for NULL. */
function salted(hash: u64, salt: u32): u64 {
  return mix(hash + u64(salt + 1) * 0x9e3779b97f4a7c15) | 1;
}

export function hashKeys(bytes: usize, offsets: usize, count: usize, salt: u32, out: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const start = load<u32>(offsets + (i << 2));
    store<u64>(out + (i << 3), salted(xxh64(bytes + start, load<u32>(offsets + (i << 2), 4) - start), salt));
  }
}

export function hashIds(ids: usize, count: usize, salt: u32, out: usize): void {
  for (let i: usize = 0; i < count; i++) store<u64>(out + (i << 3), salted(u64(load<u32>(ids + (i << 2))), salt));
}

/** Writes `hashes[code]` for each listed row. */
export function hashRows(codes: usize, width: usize, rows: usize, count: usize, hashes: usize, out: usize): void {
  const mask = codeMask(width);
  for (let i: usize = 0; i < count; i++) {
    store<u64>(out + (i << 3), load<u64>(hashes + (codeAt(codes, width, mask, cellAt(rows, i)) << 3)));
  }
}

/** Writes the hash of each listed row's id, where code `k` stands for `ids[k - 1]`. */
export function hashRowIds(
  codes: usize,
  width: usize,
  rows: usize,
  count: usize,
  ids: usize,
  salt: u32,
  out: usize,
): void {
  const mask = codeMask(width);
  for (let i: usize = 0; i < count; i++) {
    const code = codeAt(codes, width, mask, cellAt(rows, i));
    store<u64>(out + (i << 3), code ? salted(u64(load<u32>(ids + (code << 2) - 4)), salt) : 0);
  }
}

export function addHashes(sums: usize, hashes: usize, count: usize): void {
  for (let at: usize = 0; at < count << 3; at += 16) {
    v128.store(sums + at, i64x2.add(v128.load(sums + at), v128.load(hashes + at)));
  }
}

/**
 * Lists the rows whose code hashes into the `span` 32-bit values from `first`, and gives how many they are. So all the
 * rows of an id are in or out together. A row with code 0 goes by its own number.
 */
export function sampleRows(codes: usize, width: usize, count: usize, first: u32, span: u32, out: usize): u32 {
  const mask = codeMask(width);
  let kept: u32 = 0;
  for (let row: usize = 0; row < count; row++) {
    const code = codeAt(codes, width, mask, row);
    store<u32>(out + (kept << 2), u32(row));
    kept += u32(u32(mix(code ? u64(code) : ~u64(row))) - first < span);
  }
  return kept;
}
