// Tests of a distinct column, such as `id IN (SELECT ...)`, as algebra on its bitmaps. The tests cut the ids into
// classes on which they all agree. Each cell becomes one row for each class that it has ids of, and there the tests are
// plain boolean columns, so any condition or group key over them follows SQL's rules.
import { Bitmap } from "../../bitmap/bitmap.ts";
import { TriecubeError } from "../../errors.ts";
import { type Call, type Expression, keyOf } from "../../expression/tree.ts";
import type { Value } from "../../values/types.ts";
import type { Frame } from "../rows/frame.ts";
import { emptyBitmap, type IdCell, IdSubset } from "../rows/id-cell.ts";
import type { CubeUse } from "./cube-use.ts";

/** What a test gives for the ids of a set, for all other ids, and for NULL. */
export interface IdOutcomes {
  ids: Bitmap;
  inside: Value;
  outside: Value;
  ofNull: Value;
}

export type IdTest = () => Promise<IdOutcomes>;

/** Ids on which every test has one outcome: those inside or outside a set, or with no set, NULL. */
export interface IdClass {
  set?: Bitmap;
  inside: boolean;
  outcomes: Value[];
}

const MAX_CLASSES = 4096;

/** The test of being one of a column's values. With no values at all, not even NULL is in doubt. */
export async function testOfValues(cube: CubeUse, column: string, values: Value[]): Promise<IdOutcomes> {
  const known = values.filter((value) => value !== null);
  const ids = (await cube.table.encode(column, known)).filter((id) => id !== null);
  return testOfIds(Bitmap.from(ids), known.length < values.length, values.length === 0);
}

export function testOfIds(ids: Bitmap, hasNull: boolean, empty: boolean): IdOutcomes {
  return { ids, inside: true, outside: hasNull ? null : false, ofNull: empty ? false : null };
}

/** The test that a call makes of its first argument, a distinct column, if it compares with constants alone. */
export function constantTest(cube: CubeUse, column: string, { name, args: [, other] }: Call): IdTest | undefined {
  if (name === "is null") return async () => ({ ids: emptyBitmap(), inside: false, outside: false, ofNull: true });
  if (other?.kind !== "constant" || other.value === null) return undefined;
  if (name === "in") return () => testOfValues(cube, column, other.value as Value[]);
  if (name === "=") return () => testOfValues(cube, column, [other.value]);
  if (name !== "<>") return undefined;
  return async () => ({ ...(await testOfValues(cube, column, [other.value])), inside: false, outside: true });
}

export function classesOf(tests: IdOutcomes[]): IdClass[] {
  let classes: Required<IdClass>[] = [{ set: emptyBitmap(), inside: false, outcomes: [] }];
  for (const { ids, inside: ofMember, outside: ofOther } of tests) {
    classes = classes.flatMap(({ set, inside, outcomes }) => {
      const [members, others] = inside
        ? [set.intersection(ids), set.difference(ids)]
        : set.size === 0
          ? [ids, ids]
          : [ids.difference(set), set.union(ids)];
      return [
        { set: members, inside: true, outcomes: [...outcomes, ofMember] },
        { set: others, inside, outcomes: [...outcomes, ofOther] },
      ].filter((part) => !part.inside || part.set.size > 0);
    });
    if (classes.length > MAX_CLASSES) {
      throw new TriecubeError(
        "LIMIT",
        `The tests of one distinct column cut its ids into more than ${MAX_CLASSES} classes. Combine the subqueries with UNION ALL, or use bitmap functions.`,
      );
    }
  }
  return [...classes, { inside: true, outcomes: tests.map((test) => test.ofNull) }];
}

/** One row for each class, with the outcome of each test. */
export function frameOfClasses(classes: IdClass[], tests: Expression[]): Frame {
  const outcomesOf = (test: number): Value[] => classes.map(({ outcomes }) => outcomes[test]);
  return { length: classes.length, columns: new Map(tests.map((test, i) => [keyOf(test), outcomesOf(i)])) };
}

/** The part of a cell's ids that is in a class: `null` for the NULL id, and `undefined` if it has none. */
export function partInClass(ids: Bitmap, hasNull: boolean, { set, inside }: IdClass): IdCell | null | undefined {
  if (!set) return hasNull ? null : undefined;
  const part = set.size === 0 ? ids : new IdSubset(ids, set, inside);
  return part.size > 0 ? part : undefined;
}
