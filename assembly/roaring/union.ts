// The union of many bitmaps.
import { allocate, allocateZeroed, release } from "../memory";
import { countChunk, extractValues, markEdges, orContainer, orFourChunks, setBit } from "./bitset";
import { decodeContainer } from "./decode";
import { FEW_VALUES, writeValues } from "./encode";
import { orIntoFlat } from "./flat";
import {
  ARRAY_LIMIT,
  CHUNK_BYTES,
  CHUNK_VALUES,
  Container,
  cardinalityOf,
  containerAt,
  containerCount,
  dataOf,
  descriptorsOf,
  isBitset,
  isRuns,
  keyAt,
} from "./format";
import { UNION } from "./operation";
import { combineContainers } from "./pair";
import { begin, counting, finish, writeBitset, writeContainer, writeRuns } from "./writer";

/** Below this many bytes a container, grouping containers by key costs more than it saves. */
const TINY_CONTAINER: u32 = 128;
/** A flat bitset may be this many times the size of the operands. */
const FLAT_SPREAD: u32 = 2;

const BITS = memory.data(CHUNK_BYTES, 16);
const EDGES = memory.data(CHUNK_BYTES, 16);
const VALUES = memory.data(2 * ARRAY_LIMIT + 32, 16);
const KEYS = memory.data(2 * CHUNK_VALUES + 16, 16);
/** For each key, first the bytes of its group and then where that is being filled. Zero between calls. */
const GROUPS = memory.data(4 * CHUNK_VALUES, 16);

/** Writes a bitset that runs went into, so that a union of ranges stays as small as they were. */
function writeBitsetOrRuns(key: u32, bits: usize): void {
  markEdges(bits, EDGES);
  if (countChunk(EDGES) >= ARRAY_LIMIT) {
    writeBitset(key, bits);
    return;
  }
  const end = extractValues(EDGES, VALUES);
  // A run that reaches the end of the chunk has no second edge. As a u16, that edge is zero.
  store<u16>(end, 0);
  let run = VALUES;
  for (; run < end; run += 4) store<u16>(run, load<u16>(run, 2) - load<u16>(run) - 1, 2);
  writeRuns(key, VALUES, run);
}

/** ORs the bitsets of a group into BITS, and moves the other containers to its front. Returns their end. */
function takeBitsets(group: usize, end: usize): usize {
  let others = group;
  let waiting = 0;
  let a = BITS;
  let b = BITS;
  let c = BITS;
  for (; group < end; group += 8) {
    const held = load<Container>(group);
    if (!isBitset(held)) {
      store<Container>(others, held);
      others += 8;
    } else if (++waiting & 3) {
      c = b;
      b = a;
      a = dataOf(held);
    } else orFourChunks(BITS, a, b, c, dataOf(held));
  }
  if (waiting & 3) orFourChunks(BITS, a, b, c, a);
  return others;
}

function uniteGroup(key: u32, group: usize, end: usize): void {
  let values: u32 = 0;
  for (let at = group; at < end && values <= FEW_VALUES; at += 8) values += cardinalityOf(load<Container>(at));
  if (end - group == 8) writeContainer(key, load<Container>(group));
  else if (end - group == 16) combineContainers(UNION, key, load<Container>(group), load<Container>(group, 8));
  else if (values <= FEW_VALUES) {
    let out = VALUES;
    for (; group < end; group += 8) out = decodeContainer(key, load<Container>(group), out);
    writeValues(VALUES, out);
  } else {
    memory.fill(BITS, 0, CHUNK_BYTES);
    const others = takeBitsets(group, end);
    let runs = false;
    if (others == end || (others > group && countChunk(BITS) < CHUNK_VALUES)) {
      for (; group < others; group += 8) {
        const held = load<Container>(group);
        if (isRuns(held)) runs = true;
        orContainer(BITS, held);
      }
    }
    if (runs && !counting) writeBitsetOrRuns(key, BITS);
    else writeBitset(key, BITS);
  }
}

/** Sorts the containers by key, so that each key is finished while its bitset is in the fastest cache. */
function uniteByKey(list: usize, listEnd: usize, containers: u32): void {
  const sorted = allocate(containers << 3);
  memory.fill(BITS, 0, CHUNK_BYTES);
  for (let at = list; at < listEnd; at += 4) {
    const descriptors = descriptorsOf(load<usize>(at));
    for (let i = containerCount(load<usize>(at)); i--; ) {
      const key = keyAt(descriptors, i);
      inline.always(setBit(BITS, key));
      store<usize>(GROUPS + (key << 2), load<usize>(GROUPS + (key << 2)) + 8);
    }
  }
  const keysEnd = extractValues(BITS, KEYS);
  for (let at = KEYS, next = sorted; at < keysEnd; at += 2) {
    const slot = GROUPS + (usize(load<u16>(at)) << 2);
    const bytes = load<usize>(slot);
    store<usize>(slot, next);
    next += bytes;
  }
  for (let at = list; at < listEnd; at += 4) {
    const roaring = load<usize>(at);
    const count = containerCount(roaring);
    const descriptors = descriptorsOf(roaring);
    for (let i: u32 = 0; i < count; i++) {
      const slot = GROUPS + (keyAt(descriptors, i) << 2);
      store<Container>(load<usize>(slot), containerAt(roaring, descriptors, count, i));
      store<usize>(slot, load<usize>(slot) + 8);
    }
  }
  for (let at = KEYS, group = sorted; at < keysEnd; at += 2) {
    const key = u32(load<u16>(at));
    const end = load<usize>(GROUPS + (key << 2));
    store<usize>(GROUPS + (key << 2), 0);
    uniteGroup(key, group, end);
    group = end;
  }
  release(sorted);
}

function uniteFlat(list: usize, listEnd: usize, firstKey: u32, lastKey: u32): void {
  const flat = allocateZeroed((lastKey - firstKey + 1) * CHUNK_BYTES);
  const origin = flat - firstKey * CHUNK_BYTES;
  for (; list < listEnd; list += 4) orIntoFlat(load<usize>(list), origin);
  for (let key = firstKey; key <= lastKey; key++) writeBitset(key, origin + key * CHUNK_BYTES);
  release(flat);
}

/** Unites `count` bitmaps of `bytes` in all, whose addresses are at `list`. Returns the cardinality. */
export function uniteAll(list: usize, count: u32, bytes: u32, countOnly: bool): f64 {
  const listEnd = list + (count << 2);
  let containers: u32 = 0;
  let firstKey = CHUNK_VALUES;
  let lastKey: u32 = 0;
  for (let at = list; at < listEnd; at += 4) {
    const held = containerCount(load<usize>(at));
    const descriptors = descriptorsOf(load<usize>(at));
    if (!held) continue;
    containers += held;
    firstKey = min(firstKey, keyAt(descriptors, 0));
    lastKey = max(lastKey, keyAt(descriptors, held - 1));
  }
  begin(countOnly);
  if (bytes / TINY_CONTAINER < containers && (lastKey - firstKey + 1) * (CHUNK_BYTES / FLAT_SPREAD) <= bytes) {
    uniteFlat(list, listEnd, firstKey, lastKey);
  } else uniteByKey(list, listEnd, containers);
  return finish();
}
