// A stored dimension's values.

import { type KeyType, keysToPacked } from "../../dictionary/keys/types.ts";
import { type Forest, ForestBuilder } from "../../dictionary/trie/forest.ts";
import { upgradedTrie } from "../../dictionary/trie/format-1.ts";
import { triesFromBytes } from "../../dictionary/trie/serialize.ts";
import { ColumnBuffer, columnBytes, columnLength, type Utf8Column } from "../../kernel/utf8-column.ts";
import { Checkpoint } from "../../runtime/checkpoint.ts";
import { type BlockRef, readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { pack, unpack } from "../../values/packed.ts";
import { formatValue } from "../../values/present.ts";
import { sameType } from "../../values/type-names.ts";
import type { ColumnType, Value } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { widenValues } from "../../values/widen.ts";
import { paced, type Steps } from "../cells/steps.ts";
import { blockNames } from "./columns.ts";
import { listDays } from "./days.ts";
import type { Segment, SegmentDimension, SegmentEntry, StoredCuboid } from "./segment.ts";
import { startsOfDays, upgradeTimes } from "./times.ts";

export function dimensionOf(segment: Segment, name: string): SegmentDimension | undefined {
  return segment.dimensions.find((dimension) => dimension.name === name);
}

/** A dimension may also widen to text, as when codes 1 and 2 are followed by A7. */
export function retype(values: Value[], from: ColumnType, to: ColumnType): Value[] {
  return to.kind === "text"
    ? values.map((value) => (value === null ? null : formatValue(value, from)))
    : widenValues(values, from, to);
}

/** A dimension as one segment holds it. */
export interface DimensionValues {
  /** As the type that the column has today. Value `k - 1` has code `k`. */
  values: PackedValues;
  /** For a column that is stored through its host: its code for each of the host's codes. */
  ofHost?: Uint32Array;
  /** Set for text that is known to be in the order of its bytes. */
  isSorted?: boolean;
}

/** The values of a time column of day grain. */
export function daysAsValues(segment: SegmentEntry, type: ColumnType): DimensionValues {
  return { values: startsOfDays(listDays(segment.days), type) };
}

/** What one step decodes. */
const STEP_BYTES = 2 ** 21;

/** The keys of the ranks from `first` up to `end`. */
export function* decodeKeys(forest: Forest, first: number, end: number): Steps<Utf8Column> {
  const start = forest.slice(first, end, STEP_BYTES);
  if (columnLength(start) === end - first) return start;
  const expected = (1.1 * columnBytes(start) * (end - first)) / columnLength(start);
  const [all, piece] = [new ColumnBuffer(end - first, Math.ceil(expected)), new ColumnBuffer()];
  for (all.append(start); all.length < end - first; ) {
    yield;
    all.append(forest.slice(first + all.length, end, STEP_BYTES, piece));
  }
  return all.column;
}

/** Checking a large dictionary takes a turn of the event loop to itself, as several segments' may arrive together. */
async function forestOf(bytes: Uint8Array): Promise<{ forest: Forest; type: KeyType }> {
  const checkpoint = new Checkpoint();
  if (bytes.length > STEP_BYTES) await checkpoint.pause();
  const [{ type, parts }, builder] = [triesFromBytes(bytes), new ForestBuilder()];
  for (const trie of parts) {
    if (checkpoint.due) await checkpoint.pause();
    builder.addTrie(upgradedTrie(trie));
  }
  return { forest: builder.finish(), type };
}

/** The dictionary of a dimension that has one, as it is stored. */
export async function readForest(store: Store, segment: Segment, name: string): Promise<Forest> {
  const [bytes] = await readBlocks(store, segment.file, [dimensionOf(segment, name)?.dictionary as BlockRef]);
  return (await forestOf(bytes)).forest;
}

export async function readDimension(
  store: Store,
  segment: Segment,
  name: string,
  type: ColumnType,
): Promise<DimensionValues> {
  const { dictionary, host, type: stored } = dimensionOf(segment, name) as SegmentDimension;
  if (!dictionary) return daysAsValues(segment, type);
  const refs: BlockRef[] = host ? [dictionary, host.codes] : [dictionary];
  const [bytes, hostCodes] = await readBlocks(store, segment.file, refs);
  const { forest, type: keyType } = await forestOf(bytes);
  const values = keysToPacked(await paced(decodeKeys(forest, 0, forest.size), new Checkpoint()), keyType);
  if (type.kind === "timestamp") upgradeTimes(values, stored, type.zone);
  return {
    values:
      sameType(stored, type) && isWide(stored) === isWide(type)
        ? values
        : pack(retype(unpack(values, stored), stored, type), type),
    ofHost: hostCodes && new Uint32Array(Uint8Array.from(hostCodes).buffer),
    isSorted: stored.kind === "text" && type.kind === "text",
  };
}

/** The column whose codes a cuboid stores in order to answer for `name`. */
export function storedName(segment: Segment, name: string): string {
  return dimensionOf(segment, name)?.host?.name ?? name;
}

export function holdsDimension(segment: Segment, cuboid: StoredCuboid, name: string): boolean {
  const column = storedName(segment, name);
  return cuboid.dimensions.includes(column) || blockNames(segment, { kind: "codes", column })[0] in cuboid.blocks;
}
