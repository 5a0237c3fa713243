// A stored dimension's values, and one numbering for the values of several inputs.

import { Dictionary } from "../../dictionary/dictionary.ts";
import { fromKeyBytes, packedType, toKeyBytes } from "../../dictionary/keys/bytes.ts";
import { sortKeys } from "../../dictionary/keys/sort.ts";
import { columnLength, concatColumns } from "../../kernel/utf8-column.ts";
import { type BlockRef, readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { pack, unpack } from "../../values/packed.ts";
import { formatValue } from "../../values/present.ts";
import { sameType } from "../../values/type-names.ts";
import type { ColumnType, Value } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { widenValues } from "../../values/widen.ts";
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
}

/** The values of a time column of day grain. */
export function daysAsValues(segment: SegmentEntry, type: ColumnType): DimensionValues {
  return { values: startsOfDays(listDays(segment.days), type) };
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
  const values = Dictionary.fromBytes(bytes).decodePacked();
  if (type.kind === "timestamp") upgradeTimes(values, stored, type.zone);
  return {
    values:
      sameType(stored, type) && isWide(stored) === isWide(type)
        ? values
        : pack(retype(unpack(values, stored), stored, type), type),
    ofHost: hostCodes && new Uint32Array(Uint8Array.from(hostCodes).buffer),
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

/** Several inputs' values as one ordered list, and for each input the new code of each code that its cells hold. */
export function unifyDimensions(
  inputs: readonly DimensionValues[],
  type: ColumnType,
): { values: PackedValues; maps: Uint32Array[] } {
  const lists = inputs.map(({ values }) => toKeyBytes(values));
  const { keys, ranks } = sortKeys(concatColumns(lists));
  let first = 0;
  const maps = lists.map((list, input) => {
    const map = new Uint32Array(columnLength(list) + 1);
    for (let code = 1; code < map.length; code++) map[code] = ranks[first++] + 1;
    return inputs[input].ofHost?.map((code) => map[code]) ?? map;
  });
  return { values: fromKeyBytes(keys, packedType(pack([], type))), maps };
}
