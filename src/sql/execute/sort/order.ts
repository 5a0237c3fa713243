// Puts the rows of stored vectors in order.
import { comparator, identityOf } from "../../../values/compare.ts";
import type { Value } from "../../../values/types.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { flatten } from "../../../vector/gather.ts";
import { inSteps, zeroedBlock } from "../../../vector/growing-array.ts";
import { type BoxedVector, type FlatVector, isFlat, sliceVector, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { SortKey } from "../plan.ts";

/** Rows that a kernel handles between two checkpoints. */
export const STEP_ROWS = 1 << 16;

export type Direction = Pick<SortKey, "descending" | "nullsFirst">;

export const ASCENDING: Direction = { descending: false, nullsFirst: false };

/** As assembly/execute/words.ts numbers them. */
export const KIND_NUMBERS: Record<FlatVector["kind"], number> = { int64: 0, double: 1, boolean: 2, text: 3 };

export interface SortOrder {
  length: number;
  /** The address of the row at each position. */
  order: number;
  /** The address of a byte for each position, set where the keys so far differ from those of the one before. */
  starts: number;
}

/** Rows listed by their groups. */
export interface GroupOrdering extends SortOrder {
  /** The address of the position after each group's last. */
  ends: number;
}

/** The sort kernel needs a start after the last position, and none after that. */
async function newOrdering(length: number, arena: Arena): Promise<SortOrder> {
  const starts = await zeroedBlock(arena, length + 2);
  arena.kernel.bytes[starts] = arena.kernel.bytes[starts + length] = 1;
  return { length, order: arena.block(4 * length), starts };
}

/** The rows as they are. */
export async function unsorted(length: number, arena: Arena): Promise<SortOrder> {
  const ordering = await newOrdering(length, arena);
  await inSteps(arena, length, 16 * STEP_ROWS, (from, to) =>
    arena.exports.fillSequence(from, 1, to - from, ordering.order + 4 * from),
  );
  return ordering;
}

/** A counting sort, which keeps the order of each group's rows. */
export async function orderByGroup(
  groups: number,
  length: number,
  groupCount: number,
  arena: Arena,
): Promise<GroupOrdering> {
  const { exports } = arena;
  const ordering = await newOrdering(length, arena);
  const ends = await zeroedBlock(arena, 4 * groupCount);
  await inSteps(arena, length, STEP_ROWS, (from, to) => exports.countByGroup(groups + 4 * from, to - from, ends));
  let position = 0;
  await inSteps(arena, groupCount, STEP_ROWS, (from, to) => {
    position = exports.countsToPositions(ends + 4 * from, to - from, position, ordering.starts);
  });
  await inSteps(arena, length, STEP_ROWS, (from, to) => exports.placeByGroup(groups, from, to, ends, ordering.order));
  return { ...ordering, ends };
}

/** Integers that order as the values do. */
function ranksOf({ values, type }: BoxedVector): Value[] {
  const distinct = new Map(values.flatMap((value) => (value === null ? [] : [[identityOf(value), value] as const])));
  const ranks = new Map([...distinct.values()].sort(comparator(type)).map((value, rank) => [identityOf(value), rank]));
  return values.map((value) => ranks.get(identityOf(value)) ?? null);
}

/** A flat vector that orders as the values do, in any batch, unless they can only be boxed. */
export function sortable(vector: Vector, scratch: Arena): FlatVector | BoxedVector {
  if (vector.type.kind !== "interval") return flatten(vector, scratch);
  return vectorOf(valuesOf(vector, scratch).map(identityOf), { kind: "integer" }, scratch);
}

async function flatKey(key: Vector, arena: Arena): Promise<FlatVector> {
  if (isFlat(key)) return key;
  const type = key.type.kind === "interval" ? { kind: "integer" as const } : key.type;
  const whole = await buildVector(type, key.length, arena, (from, to, scratch) =>
    sortable(sliceVector(key, from, to), scratch),
  );
  return (whole.kind === "boxed" ? vectorOf(ranksOf(whole), { kind: "integer" }, arena) : whole) as FlatVector;
}

/** Sorts each run of rows that the keys so far cannot tell apart, by one more key. Ties keep their order. */
export async function sortBy(
  ordering: SortOrder,
  key: Vector,
  direction: Direction,
  { workspace }: Arena,
): Promise<void> {
  const { order, starts, length } = ordering;
  if (length < 2) return;
  const arena = workspace.arena();
  const { exports } = arena;
  const { kind, data, nulls } = await flatKey(key, arena);
  const [sorter, words, spare] = [exports.sorterBytes(length), 8 * length, 4 * length].map((bytes) =>
    arena.block(bytes),
  );
  const { descending, nullsFirst } = direction;
  exports.startSort(
    sorter,
    order,
    starts,
    length,
    words,
    spare,
    KIND_NUMBERS[kind],
    data,
    nulls,
    descending,
    nullsFirst,
  );
  while (!exports.continueSort(sorter, STEP_ROWS)) if (workspace.checkpoint.due) await workspace.checkpoint.pause();
  arena.close();
}

/** The address of a word for each row, which never orders two rows against the key; or 0 if the values have none. */
export function leadingWords(key: Vector, { descending, nullsFirst }: Direction, scratch: Arena): number {
  const flat = sortable(key, scratch);
  if (flat.kind === "boxed") return 0;
  const words = scratch.allocate(8 * flat.length);
  scratch.exports.fillWords(KIND_NUMBERS[flat.kind], flat.data, flat.nulls, flat.length, descending, nullsFirst, words);
  return words;
}
