// The aggregates that make and merge bitmaps.
import { Bitmap } from "../../../bitmap/bitmap.ts";
import type { Value } from "../../../values/types.ts";
import { boxedBytes } from "../../../vector/boxed-bytes.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { flatten } from "../../../vector/gather.ts";
import { GrowingArray, inSteps } from "../../../vector/growing-array.ts";
import type { FlatVector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { orderByGroup } from "../sort/order.ts";
import type { Accumulator, AggregateKind } from "./accumulator.ts";
import { boundsOf } from "./collected.ts";

/** Waiting bitmaps or ids are merged once they take this much more than their result did. */
const WAITING_BYTES = 8 * 2 ** 20;

export const emptyBitmap = (): Bitmap => Bitmap.from([]);

/** Bitmaps for each group. Merging many at once is much faster than merging them in pairs. */
class BitmapLists {
  readonly #lists: Bitmap[][] = [];
  readonly #merge: (bitmaps: Bitmap[]) => Bitmap;
  readonly #arena: Arena;
  #bytes = 0;
  #mergedBytes = 0;

  constructor(merge: (bitmaps: Bitmap[]) => Bitmap, arena: Arena) {
    this.#merge = merge;
    this.#arena = arena;
  }

  add(group: number, bitmap: Bitmap): void {
    while (this.#lists.length <= group) this.#lists.push([]);
    this.#lists[group].push(bitmap);
    this.#count(boxedBytes(bitmap));
  }

  async mergeIfMany(): Promise<void> {
    if (this.#bytes < 2 * this.#mergedBytes + 4 * WAITING_BYTES) return;
    await inSteps(this.#arena, this.#lists.length, 1, (group) => {
      const list = this.#lists[group];
      if (list.length < 2) return;
      this.#lists[group] = [this.#merge(list)];
      this.#count(boxedBytes(this.#lists[group]) - boxedBytes(list));
    });
    this.#mergedBytes = this.#bytes;
  }

  readonly finish: Accumulator["finish"] = ({ type, function: { kind } }, groupCount) =>
    buildVector(type, groupCount, this.#arena, async (from, to, scratch) => {
      const results: Value[] = [];
      await inSteps(scratch, to - from, 1, (i) => {
        const list = this.#lists[from + i] ?? [];
        if (kind === "bitmap_union_count") results.push(list.length === 1 ? list[0].size : Bitmap.unionSize(list));
        else results.push(list.length > 1 ? this.#merge(list) : (list[0] ?? emptyBitmap()));
      });
      return vectorOf(results, type, scratch);
    });

  #count(bytes: number): void {
    this.#bytes += bytes;
    this.#arena.charge(bytes);
  }
}

function merging(merge: (bitmaps: Bitmap[]) => Bitmap): AggregateKind {
  return {
    create(_, arena) {
      const lists = new BitmapLists(merge, arena);
      return {
        add({ groups, args, length }, scratch) {
          const bitmaps = valuesOf(args[0], scratch) as Bitmap[];
          for (const [row, group] of scratch.kernel.u32(groups, length).entries()) lists.add(group, bitmaps[row]);
          return lists.mergeIfMany();
        },
        finish: lists.finish,
      };
    },
    ignoresRepeats: true,
    merge: () => (a, b) => merge([a, b] as Bitmap[]),
  };
}

export const BITMAP_INTERSECT: AggregateKind = merging((bitmaps) => Bitmap.intersection(bitmaps));

export const BITMAP_UNION: AggregateKind = { ...merging((bitmaps) => Bitmap.union(bitmaps)), mergedBy: "bitmap_union" };

export const BITMAP_UNION_COUNT: AggregateKind = { create: BITMAP_UNION.create, ignoresRepeats: true };

export const BITMAP_AGG: AggregateKind = {
  create(_, arena) {
    const lists = new BitmapLists((bitmaps) => Bitmap.union(bitmaps), arena);
    const [groups, ids] = [new GrowingArray(arena, 4), new GrowingArray(arena, 4)];
    let waiting = 0;
    const flush = async (groupCount: number): Promise<void> => {
      const scratch = arena.child();
      const ordering = await orderByGroup(groups.address, waiting, groupCount, scratch);
      const sorted = scratch.allocate(4 * waiting);
      arena.exports.gatherValues(ids.address, 4, ordering.order, waiting, sorted);
      const bounds = boundsOf(ordering, 0, groupCount, scratch);
      await inSteps(arena, groupCount, 1, (group) => {
        const count = bounds[group + 1] - bounds[group];
        if (count > 0) lists.add(group, Bitmap.from(arena.kernel.u32(sorted + 4 * bounds[group], count)));
      });
      scratch.close();
      waiting = 0;
      await lists.mergeIfMany();
    };
    return {
      async add(rows, scratch) {
        const { data, length } = flatten(rows.args[0], scratch) as FlatVector;
        const lows = scratch.allocate(4 * length);
        scratch.exports.unzipPairs(data, length, lows, scratch.allocate(4 * length));
        await groups.write(waiting, rows.groups, length);
        await ids.write(waiting, lows, length);
        waiting += length;
        if (8 * waiting > WAITING_BYTES && waiting > 4 * rows.groupCount) await flush(rows.groupCount);
      },
      async finish(call, groupCount) {
        if (waiting > 0) await flush(groupCount);
        return lists.finish(call, groupCount);
      },
    };
  },
  ignoresRepeats: true,
  mergedBy: "bitmap_union",
};
