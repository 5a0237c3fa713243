// How each aggregate of a request is read from its groups' columns in kernel memory.
import { Bitmap, trustedBitmap } from "../../bitmap/bitmap.ts";
import { toWhole } from "../../values/types.ts";
import type { Numbers } from "../aggregates/kinds.ts";
import type { CellScope } from "../cells/cell-scope.ts";
import type { UnitedSets } from "../cells/set-writer.ts";
import type { Steps } from "../cells/steps.ts";
import { STEP_WORK } from "../cells/tasks.ts";
import type { CubeCache } from "./cube-cache.ts";
import type { Aggregate } from "./request.ts";
import type { ResultColumn } from "./result-columns.ts";

/** The flags of a set's entry, as assembly/cube/set-entry.ts has them. */
const SAW_NULL = 1;
const ROARING = 2;
/** Making a bitmap takes as long as copying so many ids. */
const WORK_PER_BITMAP = 1000;

export interface RolledAggregate {
  scope: CellScope;
  count: number;
  /** One for each of the aggregate's `fields`. */
  slots: (Numbers & { sets?: UnitedSets })[];
  doubles: boolean;
  /** Given if the sets that the union did not write are the cache's own. */
  cache: CubeCache | undefined;
}

interface RequestAggregate {
  /** What it has rolled up, of its column. */
  fields: ("rows" | "count" | "sum" | "min" | "max" | "sets")[];
  /** Whether it needs its sets' members, and not only their sizes. */
  members?: true;
  /** It takes steps if it may copy much. */
  read(rolled: RolledAggregate): ResultColumn | Steps<ResultColumn>;
}

function numbersAt({ scope, count, doubles }: RolledAggregate, pointer: number): BigInt64Array | Float64Array {
  return scope.kernel[doubles ? "f64" : "i64"](pointer, count).slice();
}

const readCounts = (rolled: RolledAggregate): ResultColumn => ({
  numbers: numbersAt({ ...rolled, doubles: false }, rolled.slots[0].data.pointer),
});

function readSums(rolled: RolledAggregate): ResultColumn {
  const {
    scope,
    count,
    slots: [{ data, extra }, counts],
  } = rolled;
  const nulls = new Uint8Array(count);
  const halves = scope.kernel.u32(counts.data.pointer, 2 * count);
  for (let group = 0; group < count; group++) nulls[group] = Number((halves[2 * group] | halves[2 * group + 1]) === 0);
  const numbers = numbersAt(rolled, data.pointer);
  if (numbers instanceof Float64Array) {
    const errors = scope.kernel.f64(extra.pointer, count);
    for (let group = 0; group < count; group++) numbers[group] += errors[group];
  } else if (scope.wasm.numberWidth(extra.pointer, count) > 0) {
    const carries = scope.kernel.i64(extra.pointer, count);
    return Array.from(numbers, (low, group) => (nulls[group] ? null : toWhole((carries[group] << 64n) + low)));
  }
  return { numbers, nulls: nulls.includes(1) ? nulls : undefined };
}

function readExtremes(rolled: RolledAggregate): ResultColumn {
  const [{ data, extra }] = rolled.slots;
  const present = rolled.scope.kernel.u8(extra.pointer, rolled.count);
  return {
    numbers: numbersAt(rolled, data.pointer),
    nulls: present.includes(0) ? present.map((byte) => byte ^ 1) : undefined,
  };
}

const entriesOf = ({ scope, slots, count }: RolledAggregate): Uint32Array =>
  scope.kernel.u32(slots[0].data.pointer, 2 * count);

function readSizes(rolled: RolledAggregate): ResultColumn {
  const [entries, halves] = [entriesOf(rolled), new Uint32Array(2 * rolled.count)];
  for (let i = 0; i < halves.length; i += 2) halves[i] = entries[i + 1];
  return { numbers: new BigInt64Array(halves.buffer) };
}

function readNullFlags(rolled: RolledAggregate): ResultColumn {
  const entries = entriesOf(rolled);
  return Array.from({ length: rolled.count }, (_, group) => (entries[2 * group] & SAW_NULL) !== 0);
}

function* readBitmaps(rolled: RolledAggregate): Steps<ResultColumn> {
  const {
    scope: { kernel },
    cache,
  } = rolled;
  const sets = rolled.slots[0].sets as UnitedSets;
  const entries = entriesOf(rolled).slice();
  const empty = Bitmap.from([]);
  const bitmapOf = (group: number): Bitmap => {
    const size = entries[2 * group + 1];
    if (size === 0) return empty;
    const address = (entries[2 * group] & ~3) >>> 0;
    const isRoaring = entries[2 * group] & ROARING;
    const make = (): Bitmap =>
      isRoaring
        ? trustedBitmap(kernel.u8(address + 4, kernel.u32(address, 1)[0]).slice(), size)
        : Bitmap.from(kernel.u32(address, size));
    const [start, bytes] = isRoaring ? [sets.bitmaps, sets.bitmapBytes] : [sets.lists, sets.listedIds * 4];
    return cache && (address < start || address >= start + bytes) ? cache.bitmapAt(address, make) : make();
  };
  const bitmaps: Bitmap[] = [];
  for (let group = 0, work = 0; group < rolled.count; group++) {
    bitmaps.push(bitmapOf(group));
    work += WORK_PER_BITMAP + entries[2 * group + 1];
    if (work < STEP_WORK) continue;
    work = 0;
    yield;
  }
  return bitmaps;
}

export const REQUEST_AGGREGATES: Record<Aggregate["kind"], RequestAggregate> = {
  rows: { fields: ["rows"], read: readCounts },
  count: { fields: ["count"], read: readCounts },
  sum: { fields: ["sum", "count"], read: readSums },
  min: { fields: ["min"], read: readExtremes },
  max: { fields: ["max"], read: readExtremes },
  distinct: { fields: ["sets"], read: readSizes },
  nullId: { fields: ["sets"], read: readNullFlags },
  ids: { fields: ["sets"], members: true, read: readBitmaps },
};
