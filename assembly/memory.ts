// A first-fit allocator for few, large blocks. AssemblyScript's own allocators stop at 1 GiB a block.

/** Throws in JavaScript. */
declare function outOfMemory(bytes: f64): void;

/** A block starts with its whole size and, while it is free, the address of the next free block. */
const HEADER: usize = 16;
/** Kernels may read and write this far past a block's end, so that vector loops need no scalar tail. */
export const SLACK: usize = 64;
const PAGE: u64 = 65536;
const MOST_SPARE_PAGES = 2048;
const ADDRESS_LIMIT: u64 = 0xffff0000;

/** Free blocks in address order, so that neighbours can be joined. */
let firstFree: usize = 0;
let top: usize = (__heap_base + 15) & ~15;
/** Memory from here up was never handed out: it is zero and not yet resident. */
let untouched: usize = top;

function blockSize(bytes: usize): u64 {
  return (u64(bytes) + u64(HEADER + SLACK) + 15) & ~15;
}

function raiseTop(size: u64): void {
  const end = u64(top) + size;
  const pages = i32((end + PAGE - 1) / PAGE) - memory.size();
  // Growing detaches JavaScript's views and prompts its collector, while untouched pages cost nothing: so double.
  const plenty = max(pages, min(memory.size(), MOST_SPARE_PAGES));
  if (end > ADDRESS_LIMIT || (pages > 0 && memory.grow(plenty) < 0 && memory.grow(pages) < 0)) {
    outOfMemory(f64(size));
  }
  top = usize(end);
  untouched = max(untouched, top);
}

function link(previous: usize, block: usize): void {
  if (previous) store<usize>(previous, block, 4);
  else firstFree = block;
}

/** Returns `bytes` of uninitialised memory, aligned to 16. */
export function allocate(bytes: usize): usize {
  const size = blockSize(bytes);
  let previous: usize = 0;
  for (let block = firstFree; block; block = load<usize>(block, 4)) {
    const available = load<usize>(block);
    if (u64(available) >= size) {
      let next = load<usize>(block, 4);
      const spare = available - usize(size);
      if (spare >= 256) {
        const rest = block + usize(size);
        store<usize>(rest, spare);
        store<usize>(rest, next, 4);
        store<usize>(block, usize(size));
        next = rest;
      }
      link(previous, next);
      return block + HEADER;
    }
    previous = block;
  }
  const block = top;
  raiseTop(size);
  store<usize>(block, usize(size));
  return block + HEADER;
}

/** Like `allocate`, but zeroed. Fresh pages are left alone, so a huge sparse table costs only what it touches. */
export function allocateZeroed(bytes: usize): usize {
  const fresh = untouched;
  const pointer = allocate(bytes);
  if (pointer < fresh) memory.fill(pointer, 0, min(bytes + SLACK, fresh - pointer));
  return pointer;
}

/** Zeroed memory of which all will be used. A fresh page that is read before it is written would fault twice. */
export function allocateFilled(bytes: usize): usize {
  const pointer = allocate(bytes);
  memory.fill(pointer, 0, bytes + SLACK);
  return pointer;
}

/** Gives a block back. Null is ignored. */
export function release(pointer: usize): void {
  if (!pointer) return;
  let block = pointer - HEADER;
  let size = load<usize>(block);
  let beforePrevious: usize = 0;
  let previous: usize = 0;
  let next = firstFree;
  while (next && next < block) {
    beforePrevious = previous;
    previous = next;
    next = load<usize>(next, 4);
  }
  if (block + size == next) {
    size += load<usize>(next);
    next = load<usize>(next, 4);
  }
  if (previous && previous + load<usize>(previous) == block) {
    size += load<usize>(previous);
    block = previous;
    previous = beforePrevious;
  }
  if (block + size == top) {
    top = block;
    link(previous, 0);
    return;
  }
  store<usize>(block, size);
  store<usize>(block, next, 4);
  link(previous, block);
}

/** Returns a block of `bytes` that starts with the old block's contents. It stays in place where it can. */
export function resize(pointer: usize, bytes: usize): usize {
  if (!pointer) return allocate(bytes);
  const block = pointer - HEADER;
  const held = load<usize>(block);
  const size = blockSize(bytes);
  if (size + 256 <= u64(held)) {
    store<usize>(block, usize(size));
    store<usize>(block + usize(size), held - usize(size));
    release(block + usize(size) + HEADER);
  } else if (size > u64(held)) {
    if (block + held != top) {
      const moved = allocate(bytes);
      memory.copy(moved, pointer, held - HEADER);
      release(pointer);
      return moved;
    }
    raiseTop(size - u64(held));
    store<usize>(block, usize(size));
  }
  return pointer;
}
