// Tests of a distinct column, such as `id IN (SELECT ...)`, as algebra on its bitmaps. The tests cut the ids into
// classes on which they all agree. Each cell becomes one row for each class that it has ids of, and there the tests are
// plain boolean columns, so any condition or group key over them follows SQL's rules.
import { Bitmap } from "../../../bitmap/bitmap.ts";
import { typeOf } from "../../../cube/model/schema.ts";
import { TriecubeError } from "../../../errors.ts";
import { BOOLEAN, INTEGER } from "../../../expression/tree.ts";
import { comparator } from "../../../values/compare.ts";
import type { Value } from "../../../values/types.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { gatherBatch } from "../../../vector/gather.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf, evaluated } from "../evaluate.ts";
import type { Operator } from "../operator.ts";
import { evaluateOver, valueOfConstant } from "./batches.ts";
import type { NodeOf } from "./context.ts";
import { type CubeExecution, refusalOf, tableOf } from "./context.ts";
import type { IdSource, IdTest } from "./nodes.ts";

/** What a test gives for the ids of a set, for all other ids, and for NULL. */
export interface IdOutcomes {
  ids: Bitmap;
  inside: Value;
  outside: Value;
  ofNull: Value;
}

/** Ids on which every test has one outcome: those inside or outside a set, or with no set, NULL. */
interface IdClass {
  set?: Bitmap;
  inside: boolean;
  outcomes: Value[];
}

const MAX_CLASSES = 4096;
const VALUES_AT_ONCE = 16_384;

/** With no members at all, not even NULL is in doubt. */
function ofMembers(ids: Bitmap, hasNull: boolean, isEmpty: boolean): IdOutcomes {
  return { ids, inside: true, outside: hasNull ? null : false, ofNull: isEmpty ? false : null };
}

async function firstIds(
  { count, descending }: Extract<IdTest, { kind: "first" }>,
  source: IdSource,
  context: CubeExecution,
): Promise<Bitmap> {
  const table = tableOf(context, source);
  const ids = await context.execution.checkpoint.race(table.extremeIds(source.column, count, descending));
  const values = await context.execution.checkpoint.race(table.decode(source.column, ids));
  const compare = comparator(typeOf(table.schema, source.column));
  const order = [...ids.keys()].sort((a, b) => (descending ? -1 : 1) * compare(values[a], values[b]));
  return Bitmap.from(order.slice(0, count).map((at) => ids[at]));
}

export async function outcomesOf(test: IdTest, source: IdSource, context: CubeExecution): Promise<IdOutcomes> {
  if (test.kind === "null") return { ids: Bitmap.from([]), inside: false, outside: false, ofNull: true };
  if (test.kind === "set") {
    const [ids, hasNull] = [valueOfConstant(test.ids) as Bitmap, valueOfConstant(test.hasNull) === true];
    return ofMembers(ids, hasNull, ids.size === 0 && !hasNull);
  }
  if (test.kind === "first")
    return { ids: await firstIds(test, source, context), inside: true, outside: false, ofNull: test.nullsFirst };
  const given = valueOfConstant(test.values);
  const values = Array.isArray(given) ? given : [given];
  const known = values.filter((value) => value !== null);
  const { checkpoint } = context.execution;
  const parts: Bitmap[] = [];
  for (let start = 0; start < known.length; start += VALUES_AT_ONCE) {
    const encoding = tableOf(context, source).encode(source.column, known.slice(start, start + VALUES_AT_ONCE));
    const ids = await checkpoint.race(encoding).catch((error) => Promise.reject(refusalOf(error, source)));
    parts.push(Bitmap.from(ids.filter((id) => id !== null)));
    if (checkpoint.due) await checkpoint.pause();
  }
  const outcomes = ofMembers(Bitmap.union(parts), known.length < values.length, values.length === 0);
  return test.negated ? { ...outcomes, inside: false, outside: given === null ? null : true } : outcomes;
}

function classesOf(tests: IdOutcomes[]): IdClass[] {
  let classes: Required<IdClass>[] = [{ set: Bitmap.from([]), inside: false, outcomes: [] }];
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

/** The part of a cell's ids that is in a class, or its size: `null` for the NULL id, and `undefined` if it has none. */
function partInClass(
  ids: Bitmap,
  hasNull: Value,
  { set, inside }: IdClass,
  counted: boolean,
): Bitmap | number | null | undefined {
  if (!set) return hasNull ? null : undefined;
  if (counted) return (inside ? ids.intersectionSize(set) : ids.differenceSize(set)) || undefined;
  const part = set.size === 0 ? ids : inside ? ids.intersection(set) : ids.difference(set);
  return part.size > 0 ? part : undefined;
}

export function splitSetsOperator(node: NodeOf<"splitSets">, input: Operator, context: CubeExecution): Operator {
  const tests = node.tests.map(({ name }) => ({ name, type: BOOLEAN }));
  const sizes = node.sizes === undefined ? [] : [{ name: node.sizes, type: INTEGER }];

  function split(classes: IdClass[], batch: Batch, scratch: Arena): Batch {
    const [sets, hasNull] = [node.sets, node.hasNull].map((name) => valuesOf(columnOf(batch, name), scratch));
    const [cells, parts, outcomes]: [number[], Value[], Value[][]] = [[], [], tests.map(() => [])];
    for (const idClass of classes) {
      for (let cell = 0; cell < batch.length; cell++) {
        const part = partInClass(sets[cell] as Bitmap, hasNull[cell], idClass, sizes.length > 0);
        if (part === undefined) continue;
        cells.push(cell);
        parts.push(part);
        for (const [i, outcome] of idClass.outcomes.entries()) outcomes[i].push(outcome);
      }
    }
    const rows = { rows: scratch.put(Uint32Array.from(cells)), length: cells.length };
    const columns = new Map(gatherBatch(batch, rows, scratch).columns);
    const { name, type } = sizes[0] ?? { name: node.sets, type: columnOf(batch, node.sets).type };
    columns.set(name, vectorOf(parts, type, scratch));
    for (const [i, test] of tests.entries()) columns.set(test.name, vectorOf(outcomes[i], BOOLEAN, scratch));
    return { length: cells.length, columns };
  }

  return {
    columns: [...input.columns, ...tests, ...sizes],
    async *batches() {
      const outcomes: IdOutcomes[] = [];
      for (const { test } of node.tests) outcomes.push(await outcomesOf(test, node.source, context));
      const all = classesOf(outcomes);
      const table = { length: all.length, columns: tests.map((_, i) => all.map((one) => one.outcomes[i])) };
      const truths = node.condition && evaluateOver(node.condition, tests, table);
      const classes = all.filter((_, i) => !truths || truths[i] === true);
      const parts = evaluated(input.batches(), context.execution, (batch, scratch) => split(classes, batch, scratch));
      for await (const { result } of parts) yield result;
    },
  };
}
