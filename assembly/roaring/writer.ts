// Writes one bitmap at a time, a container after another in key order, each in its smallest form.
// The header goes in last, into room kept before the containers, so that nothing has to move.
import { allocate, resize } from "../memory";
import { copyShort } from "./array";
import { countChunk, extractValues, setBit, setRuns } from "./bitset";
import {
  ARRAY_LIMIT,
  bytesOf,
  CHUNK_BYTES,
  CHUNK_VALUES,
  Container,
  cardinalityOf,
  dataOf,
  descriptorOffset,
  endOf,
  hasOffsets,
  headerBytes,
  isRuns,
  PLAIN_COOKIE,
  plainBytes,
  RUN_COOKIE,
  runBytes,
  runsOf,
} from "./format";
import { appendRun, countRunValues, runsToValues } from "./runs";

const HEADER_ROOM: usize = 9 * CHUNK_VALUES;
/** Free at the cursor at all times: a whole key's values as u16s. */
const CONTAINER_ROOM: usize = 2 * CHUNK_VALUES;

const DESCRIPTORS = memory.data(4 * CHUNK_VALUES, 16);
/** Twice each container's offset from the first, plus one if it holds runs. */
const CONTAINER_OFFSETS = memory.data(4 * CHUNK_VALUES, 16);

let capacity: usize = HEADER_ROOM + 4 * CONTAINER_ROOM;
let body: usize = 0;
let count: u32 = 0;
let total: u64 = 0;
let anyRuns = false;
let start: usize = 0;

/** Where the next container goes. */
export let cursor: usize = 0;
/** Only the cardinality is wanted. */
export let counting = false;

export function begin(countOnly: bool): void {
  if (!body) body = allocate(capacity) + HEADER_ROOM;
  cursor = body;
  counting = countOnly;
  count = 0;
  total = 0;
  anyRuns = false;
}

export function tally(cardinality: u32): void {
  total += cardinality;
}

/** Takes in the container that lies at the cursor. */
function commit(key: u32, cardinality: u32, bytes: usize, runs: bool): void {
  tally(cardinality);
  if (counting) return;
  const offset = cursor - body;
  store<u32>(DESCRIPTORS + (count << 2), key | ((cardinality - 1) << 16));
  store<u32>(CONTAINER_OFFSETS + (count++ << 2), (u32(offset) << 1) | u32(runs));
  if (runs) anyRuns = true;
  if (HEADER_ROOM + offset + bytes + CONTAINER_ROOM > capacity) {
    body = resize(body - HEADER_ROOM, capacity << 1) + HEADER_ROOM;
    capacity <<= 1;
  }
  cursor = body + offset + bytes;
}

/** Takes in the u16s from the cursor up to `end`: at most ARRAY_LIMIT, perhaps none. */
export function commitArray(key: u32, end: usize): void {
  if (end > cursor) commit(key, u32(end - cursor) >> 1, end - cursor, false);
}

export function writeRange(key: u32, first: u32, stop: u32): void {
  const run = memory.data(20, 4);
  writeRuns(key, run, appendRun(run, first, stop));
}

export function writeBitset(key: u32, bits: usize): void {
  const cardinality = countChunk(bits);
  if (counting || !cardinality) tally(cardinality);
  else if (cardinality <= ARRAY_LIMIT) commitArray(key, extractValues(bits, cursor));
  else if (cardinality == CHUNK_VALUES) writeRange(key, 0, CHUNK_VALUES);
  else {
    memory.copy(cursor, bits, CHUNK_BYTES);
    commit(key, cardinality, CHUNK_BYTES, false);
  }
}

export function writeRuns(key: u32, runs: usize, end: usize): void {
  if (runs == end) return;
  const cardinality = countRunValues(runs, end);
  const runCount = u32(end - runs) >> 2;
  if (counting) tally(cardinality);
  else if (runBytes(runCount) < plainBytes(cardinality)) {
    store<u16>(cursor, runCount);
    copyShort(runs, end, cursor + 2);
    commit(key, cardinality, runBytes(runCount), true);
  } else if (cardinality <= ARRAY_LIMIT) commitArray(key, runsToValues(runs, end, cursor));
  else {
    memory.fill(cursor, 0, CHUNK_BYTES);
    setRuns(cursor, runs, runCount);
    commit(key, cardinality, CHUNK_BYTES, false);
  }
}

export function writeContainer(key: u32, held: Container): void {
  const bytes = bytesOf(held);
  // Other writers may use runs that are larger than a bitset. Recoding those bounds the size of every result.
  if (bytes > CHUNK_BYTES) writeRuns(key, runsOf(held), endOf(held));
  else {
    if (bytes > 512 && !counting) memory.copy(cursor, dataOf(held), bytes);
    else if (!counting) copyShort(dataOf(held), dataOf(held) + bytes, cursor);
    commit(key, cardinalityOf(held), bytes, isRuns(held));
  }
}

function writeHeader(): void {
  const header = u32(headerBytes(count, anyRuns));
  const descriptors = body - header + descriptorOffset(count, anyRuns);
  start = body - header;
  for (let at = start; at < descriptors; at += 4) store<u32>(at, 0);
  store<u32>(start, anyRuns ? RUN_COOKIE | ((count - 1) << 16) : PLAIN_COOKIE);
  if (!anyRuns) store<u32>(start, count, 4);
  for (let i: u32 = 0; i < count; i++) {
    const entry = load<u32>(CONTAINER_OFFSETS + (i << 2));
    if (entry & 1) inline.always(setBit(start + 4, i));
    store<u32>(descriptors + (i << 2), load<u32>(DESCRIPTORS + (i << 2)));
    if (hasOffsets(count, anyRuns)) store<u32>(descriptors + ((count + i) << 2), header + (entry >> 1));
  }
}

/** Completes the bitmap and returns its cardinality. An empty one has no bytes. */
export function finish(): f64 {
  if (count) writeHeader();
  return f64(total);
}

/** The address of the last finished bitmap, which lasts until the next one begins. */
export function resultAddress(): usize {
  return start;
}

export function resultLength(): usize {
  return cursor - start;
}
