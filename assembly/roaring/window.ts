// The sizes of the unions in a window that slides over a list of bitmaps.
// The window is a queue made of two stacks: the union of each suffix of its older part, and one union of its newer
// part. Each operand is thus read at most twice, however wide the window is.
import { allocate, allocateZeroed, release } from "../memory";
import { countEitherBits, orContainer } from "./bitset";
import { CHUNK_BYTES, Container } from "./format";
import { gather } from "./gather";

const NEWER = memory.data(CHUNK_BYTES, 16);

function include(bits: usize, containers: usize, index: u32): void {
  const held = load<Container>(containers + (index << 3));
  if (held) orContainer(bits, held);
}

/** Adds one key's share to each frame. Chunk `n` of `suffixes` is the union of the last `n` older operands. */
function slide(containers: usize, frames: usize, framesEnd: usize, suffixes: usize): void {
  let middle: u32 = 0;
  let reached: u32 = 0;
  memory.fill(NEWER, 0, CHUNK_BYTES);
  for (; frames < framesEnd; frames += 16) {
    const start = load<u32>(frames);
    const end = load<u32>(frames, 4);
    if (start >= end) continue;
    if (start > middle) {
      memory.fill(NEWER, 0, CHUNK_BYTES);
      middle = reached = end;
      for (let i = end, bits = suffixes + CHUNK_BYTES; i-- > start; bits += CHUNK_BYTES) {
        memory.copy(bits, bits - CHUNK_BYTES, CHUNK_BYTES);
        include(bits, containers, i);
      }
    }
    for (; reached < end; reached++) include(NEWER, containers, reached);
    store<u64>(frames, load<u64>(frames, 8) + countEitherBits(suffixes + (middle - start) * CHUNK_BYTES, NEWER), 8);
  }
}

/**
 * A frame is a u32 start and a u32 end in `list`, neither ever decreasing, and a u64 to which its size is added.
 * `depth` is the greatest width of a frame that does not start at 0.
 */
export function countWindows(
  list: usize,
  count: u32,
  frames: usize,
  frameCount: u32,
  depth: u32,
  firstKey: u32,
  lastKey: u32,
): void {
  const suffixes = allocateZeroed((depth + 1) * CHUNK_BYTES);
  const cursors = allocateZeroed(count << 2);
  const containers = allocate(count << 3);
  for (let key = firstKey; key <= lastKey; key++) {
    gather(list, count, key, cursors, containers);
    slide(containers, frames, frames + (frameCount << 4), suffixes);
  }
  release(containers);
  release(cursors);
  release(suffixes);
}
