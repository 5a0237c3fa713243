// A retention triangle, one key at a time, so that every period's share of it stays in cache.
//
// Period `i` has a set of starters and a set of active ids. Its row of u64 counts starts with the cohort's size, and goes
// on with how many of the cohort are active in periods `i`, `i + 1` and so on, as far as the row is long.
import { allocate, allocateZeroed, release } from "../memory";
import { filterByBits } from "./array";
import { combineChunks, countChunk, countCommonBits, orContainer } from "./bitset";
import { decodeContainer } from "./decode";
import { CHUNK_BYTES, CHUNK_VALUES, Container, cardinalityOf, dataOf, endOf, isArray, isBitset } from "./format";
import { gather } from "./gather";
import { DIFFERENCE, INTERSECTION } from "./operation";
import { asBits, combineContainers } from "./pair";
import { begin, finish } from "./writer";

/** Costs in units of one id's look-up in a bitset: of a pass over a bitset, and of an id that goes by its label. */
const BITSET_COST: u32 = 256;
const LABEL_COST: f64 = 2;

const SEEN = memory.data(CHUNK_BYTES, 16);
const MEMBERS = memory.data(CHUNK_BYTES, 16);
const ACTIVE = memory.data(CHUNK_BYTES + 16, 16);

function containerOf(containers: usize, period: u32): Container {
  return load<Container>(containers + (period << 3));
}

/** `rows` holds the address of each period's row, and then the end of the last. */
function rowOf(rows: usize, period: u32): usize {
  return load<u32>(rows + (period << 2));
}

function add(cell: usize, count: u64): void {
  store<u64>(cell, load<u64>(cell) + count);
}

function countActiveMembers(active: Container): u32 {
  if (!isArray(active)) return countCommonBits(MEMBERS, asBits(active, ACTIVE));
  return u32(filterByBits(dataOf(active), endOf(active), MEMBERS, true, ACTIVE) - ACTIVE) >> 1;
}

function countShared(started: Container, active: Container): u32 {
  begin(true);
  combineContainers(INTERSECTION, 0, started, active);
  return u32(finish());
}

/** Intersects each cohort with each later period. */
function countByPairs(starts: usize, actives: usize, periods: u32, rows: usize, firstOnly: bool): void {
  if (firstOnly) memory.fill(SEEN, 0, CHUNK_BYTES);
  for (let period: u32 = 0; period < periods; period++) {
    const started = containerOf(starts, period);
    if (!started) continue;
    if (firstOnly) {
      combineChunks(DIFFERENCE, asBits(started, MEMBERS), SEEN, MEMBERS);
      orContainer(SEEN, started);
    }
    const row = rowOf(rows, period);
    add(row, firstOnly ? countChunk(MEMBERS) : cardinalityOf(started));
    for (let later = period, cell = row + 8; cell < rowOf(rows, period + 1); later++, cell += 8) {
      const active = containerOf(actives, later);
      if (active) add(cell, firstOnly ? countActiveMembers(active) : countShared(started, active));
    }
  }
}

/** Labels each id with its first period, counted from `base`, so that the labels of earlier keys need no clearing. */
function countByLabels(starts: usize, actives: usize, periods: u32, rows: usize, labels: usize, base: u32): void {
  const values = labels + (CHUNK_VALUES << 2);
  for (let period: u32 = 0; period < periods; period++) {
    const started = containerOf(starts, period);
    const active = containerOf(actives, period);
    let end = started ? decodeContainer(0, started, values) : values;
    let size: u32 = 0;
    for (let at = values; at < end; at += 4) {
      const label = labels + (load<u32>(at) << 2);
      const isNew = load<u32>(label) < base;
      store<u32>(label, select<u32>(base + period, load<u32>(label), isNew));
      size += u32(isNew);
    }
    add(rowOf(rows, period), size);
    if (active != started) end = active ? decodeContainer(0, active, values) : values;
    for (let at = values; at < end; at += 4) {
      const label = load<u32>(labels + (load<u32>(at) << 2));
      if (label < base) continue;
      const cell = rowOf(rows, label - base) + ((period - (label - base) + 1) << 3);
      if (cell < rowOf(rows, label - base + 1)) add(cell, 1);
    }
  }
}

/** Pairs take time in proportion to the triangle, but 64 ids at a step. Labels take it in proportion to the ids. */
function labelsAreFaster(starts: usize, actives: usize, periods: u32, rows: usize): bool {
  const meanWidth = f64((rowOf(rows, periods) - rowOf(rows, 0)) >> 3) / f64(periods);
  let lead: f64 = 0;
  for (let period: u32 = 0; period < periods; period++) {
    const started = containerOf(starts, period);
    const active = containerOf(actives, period);
    if (started) lead += f64(4 * BITSET_COST) - LABEL_COST * f64(cardinalityOf(started));
    lead += meanWidth * f64(isBitset(active) ? BITSET_COST : cardinalityOf(active));
    lead -= LABEL_COST * f64(cardinalityOf(active));
  }
  return lead > 0;
}

/** `list` has each period's starters, and then each one's active ids. With `firstOnly`, an id joins just one cohort. */
export function countCohorts(
  list: usize,
  periods: u32,
  rows: usize,
  firstOnly: bool,
  firstKey: u32,
  lastKey: u32,
): void {
  const cursors = allocateZeroed(periods << 3);
  const starts = allocate(periods << 4);
  const actives = starts + (periods << 3);
  let labels: usize = 0;
  let base: u32 = 0;
  for (let key = firstKey; key <= lastKey; key++) {
    gather(list, periods << 1, key, cursors, starts);
    if (!firstOnly || !labelsAreFaster(starts, actives, periods, rows)) {
      countByPairs(starts, actives, periods, rows, firstOnly);
      continue;
    }
    if (!labels) labels = allocate(CHUNK_VALUES << 3);
    if (!base || base > u32.MAX_VALUE - 2 * periods) {
      memory.fill(labels, 0, CHUNK_VALUES << 2);
      base = 1;
    }
    countByLabels(starts, actives, periods, rows, labels, base);
    base += periods;
  }
  release(labels);
  release(starts);
  release(cursors);
}
