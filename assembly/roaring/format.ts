// Reads the portable Roaring format in place: https://github.com/RoaringBitmap/RoaringFormatSpec
// A bitmap is a cookie and a count, run flags (if it has runs), a key and a cardinality for each container,
// an offset for each container (unless it has runs and is tiny), and then the containers.

export const PLAIN_COOKIE: u32 = 12346;
export const RUN_COOKIE: u32 = 12347;
/** A bitmap with runs has offsets only from this many containers up. */
export const OFFSETS_FROM: u32 = 4;
/** A container holds the values that share their high 16 bits, its key. */
export const CHUNK_VALUES: u32 = 65536;
export const CHUNK_BYTES: u32 = 8192;
/** A container with more values is a bitset, unless it is flagged as runs. */
export const ARRAY_LIMIT: u32 = 4096;

/** A container's address, cardinality and run flag in one register. */
export type Container = u64;

export function container(data: usize, cardinality: u32, runs: u32): Container {
  return u64(data) | (u64(cardinality | (runs << 31)) << 32);
}

export function dataOf(held: Container): usize {
  return usize(held);
}

export function cardinalityOf(held: Container): u32 {
  return u32(held >> 32) & 0x1ffff;
}

export function isRuns(held: Container): bool {
  return i64(held) < 0;
}

export function isArray(held: Container): bool {
  return u32(held >> 32) <= ARRAY_LIMIT;
}

export function isBitset(held: Container): bool {
  return i32(held >> 32) > i32(ARRAY_LIMIT);
}

/** The address of the first run: a u16 start, then a u16 length less one. */
export function runsOf(held: Container): usize {
  return dataOf(held) + 2;
}

export function runCountOf(held: Container): u32 {
  return load<u16>(dataOf(held));
}

/** The bytes that a container takes as an array or a bitset. */
export function plainBytes(cardinality: u32): usize {
  return min(cardinality, ARRAY_LIMIT) << 1;
}

export function runBytes(runCount: u32): usize {
  return 2 + (runCount << 2);
}

export function bytesOf(held: Container): usize {
  return isRuns(held) ? runBytes(runCountOf(held)) : plainBytes(cardinalityOf(held));
}

export function endOf(held: Container): usize {
  return dataOf(held) + bytesOf(held);
}

export function hasRuns(roaring: usize): bool {
  return load<u16>(roaring) == RUN_COOKIE;
}

export function containerCount(roaring: usize): u32 {
  return hasRuns(roaring) ? u32(load<u16>(roaring, 2)) + 1 : load<u32>(roaring, 4);
}

/** Where the keys and cardinalities start. */
export function descriptorOffset(count: u32, runs: bool): usize {
  return runs ? 4 + ((count + 7) >> 3) : 8;
}

export function hasOffsets(count: u32, runs: bool): bool {
  return !runs || count >= OFFSETS_FROM;
}

export function headerBytes(count: u32, runs: bool): usize {
  return descriptorOffset(count, runs) + (count << (hasOffsets(count, runs) ? 3 : 2));
}

export function descriptorsOf(roaring: usize): usize {
  return roaring + descriptorOffset(containerCount(roaring), hasRuns(roaring));
}

export function keyAt(descriptors: usize, index: u32): u32 {
  return load<u16>(descriptors + (index << 2));
}

/** Container `index`, for a caller that walks the containers in order and so knows its address. */
export function containerFrom(roaring: usize, descriptors: usize, index: u32, data: usize): Container {
  const runs = hasRuns(roaring) ? (u32(load<u8>(roaring + (index >> 3), 4)) >> (index & 7)) & 1 : 0;
  return container(data, u32(load<u16>(descriptors + (index << 2), 2)) + 1, runs);
}

export function containerAt(roaring: usize, descriptors: usize, count: u32, index: u32): Container {
  let data = descriptors + (count << 2);
  if (hasOffsets(count, hasRuns(roaring))) data = roaring + load<u32>(data + (index << 2));
  else for (let i: u32 = 0; i < index; i++) data += bytesOf(containerFrom(roaring, descriptors, i, data));
  return containerFrom(roaring, descriptors, index, data);
}
