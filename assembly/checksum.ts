// XXH64 with seed 0, as its specification defines it.

const PRIME_1: u64 = 0x9e3779b185ebca87;
const PRIME_2: u64 = 0xc2b2ae3d27d4eb4f;
const PRIME_3: u64 = 0x165667b19e3779f9;
const PRIME_4: u64 = 0x85ebca77c2b2ae63;
const PRIME_5: u64 = 0x27d4eb2f165667c5;

function round(lane: u64, input: u64): u64 {
  return rotl<u64>(lane + input * PRIME_2, 31) * PRIME_1;
}

function mergeLane(hash: u64, lane: u64): u64 {
  return (hash ^ round(0, lane)) * PRIME_1 + PRIME_4;
}

export function xxh64(data: usize, length: usize): u64 {
  const end = data + length;
  let at = data;
  let hash = PRIME_5;
  if (length >= 32) {
    let a = PRIME_1 + PRIME_2;
    let b = PRIME_2;
    let c: u64 = 0;
    let d: u64 = 0 - PRIME_1;
    for (; at + 32 <= end; at += 32) {
      a = inline.always(round(a, load<u64>(at)));
      b = inline.always(round(b, load<u64>(at, 8)));
      c = inline.always(round(c, load<u64>(at, 16)));
      d = inline.always(round(d, load<u64>(at, 24)));
    }
    hash = rotl<u64>(a, 1) + rotl<u64>(b, 7) + rotl<u64>(c, 12) + rotl<u64>(d, 18);
    hash = mergeLane(mergeLane(mergeLane(mergeLane(hash, a), b), c), d);
  }
  hash += u64(length);
  for (; at + 8 <= end; at += 8) hash = rotl<u64>(hash ^ round(0, load<u64>(at)), 27) * PRIME_1 + PRIME_4;
  if (at + 4 <= end) {
    hash = rotl<u64>(hash ^ (u64(load<u32>(at)) * PRIME_1), 23) * PRIME_2 + PRIME_3;
    at += 4;
  }
  for (; at < end; at++) hash = rotl<u64>(hash ^ (u64(load<u8>(at)) * PRIME_5), 11) * PRIME_1;
  hash = (hash ^ (hash >> 33)) * PRIME_2;
  hash = (hash ^ (hash >> 29)) * PRIME_3;
  return hash ^ (hash >> 32);
}

/** Checksums cover pieces of this size, so that bytes outside WASM memory need only a small window. */
export const CHECKSUM_PIECE: usize = 1 << 16;

/** Continues `state`, 0 at first, over more bytes. Every call but the last must pass whole pieces. */
export function extendChecksum(state: u64, data: usize, length: usize): u64 {
  for (let done: usize = 0; done < length; done += CHECKSUM_PIECE) {
    state = state * PRIME_1 + xxh64(data + done, min(CHECKSUM_PIECE, length - done));
  }
  return state;
}

/** The 32-bit checksum that stored bytes carry. */
export function checksum(data: usize, length: usize): u32 {
  return u32(extendChecksum(0, data, length));
}
