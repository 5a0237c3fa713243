// A join on a range, such as `ts >= hour and ts < hour + interval '1 hour'`, need not test every pair. With the stored
// rows sorted, those that a left row can match lie in one band, which two binary searches find. The join's condition
// still tests each pair of the band, so a band may be too wide but never too narrow.
import { evaluate } from "../../../expression/evaluate/evaluate.ts";
import { ExpressionError } from "../../../expression/sql-text.ts";
import { columnsOf, conjuncts, type Expression, keyOf } from "../../../expression/tree.ts";
import { isNumeric, isTemporal } from "../../../values/type-names.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { inSteps } from "../../../vector/growing-array.ts";
import { type Batch, BatchTooLarge, sliceBatch, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { PlanColumn } from "../plan.ts";
import { ASCENDING, type GroupOrdering, leadingWords, STEP_ROWS, sortBy } from "../sort/order.ts";

/** A comparison of a value of the left side with one of the stored side. */
interface Limit {
  left: Expression;
  right: Expression;
}

/** The stored value is at least the left one in `floor`, and at most in `ceiling`. There is one or both. */
export interface Limits {
  floor?: Limit;
  ceiling?: Limit;
}

/** The address of each left row's band, or 0 if they cannot be told. */
export type FindBands = (batch: Batch, groups: number, scratch: Arena) => number;

const NULLS_FIRST = { ...ASCENDING, nullsFirst: true };

export function limitsOf(
  condition: Expression | undefined,
  sides: Record<keyof Limit, PlanColumn[]>,
): Limits | undefined {
  const isOf = (side: keyof Limit, value: Expression): boolean =>
    value.kind !== "constant" && columnsOf(value).every(({ name }) => sides[side].some((own) => own.name === name));
  const [floors, ceilings]: Limit[][] = [[], []];
  for (const test of condition ? conjuncts(condition) : []) {
    if (test.kind !== "call" || !/^[<>]=?$/.test(test.name)) continue;
    const [lesser, greater] = test.name.startsWith("<") ? test.args : test.args.toReversed();
    if (!isNumeric(lesser.type) && !isTemporal(lesser.type)) continue;
    if (isOf("left", lesser) && isOf("right", greater)) floors.push({ left: lesser, right: greater });
    if (isOf("right", lesser) && isOf("left", greater)) ceilings.push({ left: greater, right: lesser });
  }
  // Two limits of one value make a narrow band, and two of different values seldom do.
  const ranges = floors.flatMap((floor) => ceilings.map((ceiling) => ({ floor, ceiling })));
  const ofOneValue = ranges.find(
    ({ floor, ceiling }) => keyOf(floor.left) === keyOf(ceiling.left) || keyOf(floor.right) === keyOf(ceiling.right),
  );
  return ofOneValue ?? (floors.length + ceilings.length > 0 ? { floor: floors[0], ceiling: ceilings[0] } : undefined);
}

/** A limit may fail on a row that the rest of the condition keeps from it. The join then tests every pair. */
function giveUp(error: unknown): undefined {
  if (error instanceof ExpressionError || error instanceof BatchTooLarge) return undefined;
  throw error;
}

/** Sorts each group of `ordering`. `groups` is the address of each stored row's group. */
export async function sortIntoBands(
  { floor, ceiling }: Limits,
  rows: Batch,
  groups: number,
  ordering: GroupOrdering,
  arena: Arena,
): Promise<FindBands | undefined> {
  const work = arena.child();
  const valuesOf = async (limit: Limit | undefined): Promise<Vector | undefined> =>
    limit &&
    buildVector(limit.right.type, rows.length, work, (from, to, scratch) =>
      evaluate(limit.right, sliceBatch(rows, from, to), scratch),
    ).catch(giveUp);
  const maximaOf = async (words: number | undefined): Promise<number> => {
    if (!words) return 0;
    const maxima = arena.block(8 * rows.length);
    await inSteps(work, rows.length, STEP_ROWS, (from, to) =>
      arena.exports.runningMaxima(words, groups, ordering.order, from, to, maxima),
    );
    return maxima;
  };
  const [ends, starts] = [await valuesOf(floor), await valuesOf(ceiling)];
  const key = starts ?? ends;
  if (key) await sortBy(ordering, key, starts ? ASCENDING : NULLS_FIRST, work);
  // A NULL matches nothing, so each gets the word that keeps it out of the band.
  const highs = await maximaOf(ends && leadingWords(ends, NULLS_FIRST, work));
  const lows = await maximaOf(starts && leadingWords(starts, ASCENDING, work));
  work.close();
  if (!highs && !lows) return undefined;
  return (batch, leftGroups, scratch) => {
    try {
      const floors = highs && floor ? leadingWords(evaluate(floor.left, batch, scratch), ASCENDING, scratch) : 0;
      const ceilings = lows && ceiling ? leadingWords(evaluate(ceiling.left, batch, scratch), NULLS_FIRST, scratch) : 0;
      const bands = scratch.allocate(8 * batch.length);
      scratch.exports.findBands(leftGroups, batch.length, ordering.ends, highs, floors, lows, ceilings, bands);
      return bands;
    } catch (error) {
      return giveUp(error) ?? 0;
    }
  };
}
