// The operators between ids and their values.
import type { Bitmap } from "../../../bitmap/bitmap.ts";
import { evaluate } from "../../../expression/evaluate/evaluate.ts";
import { BOOLEAN, type Expression, INTEGER } from "../../../expression/tree.ts";
import type { Value } from "../../../values/types.ts";
import { CodeBook } from "../../../vector/code-book.ts";
import { valuesOf, vectorOf, vectorOfPacked } from "../../../vector/convert.ts";
import { gather } from "../../../vector/gather.ts";
import { NO_ROW, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { evaluated } from "../evaluate.ts";
import type { Operator } from "../operator.ts";
import type { PlanColumn } from "../plan.ts";
import { boxed } from "./batches.ts";
import type { NodeOf } from "./context.ts";
import { type CubeExecution, refusalOf, tableOf } from "./context.ts";
import { outcomesOf } from "./id-tests.ts";
import type { IdSource } from "./nodes.ts";

type Compute = (argument: Vector, scratch: Arena) => Vector | Promise<Vector>;

/** Adds a column that is computed from an expression, by a function that `prepare` gives once. */
export function withColumn(
  node: { column: PlanColumn; source: IdSource },
  argument: Expression,
  input: Operator,
  { execution }: CubeExecution,
  prepare: () => Compute | Promise<Compute>,
): Operator {
  return {
    columns: [...input.columns, node.column],
    async *batches() {
      let compute: Compute | undefined;
      for await (const { batch, result, scratch } of evaluated(input.batches(), execution, (rows, arena) =>
        evaluate(argument, rows, arena),
      )) {
        let added: Vector;
        try {
          compute ??= await prepare();
          added = await compute(result, scratch);
        } catch (error) {
          throw refusalOf(error, node.source);
        }
        yield { length: batch.length, columns: new Map(batch.columns).set(node.column.name, added) };
      }
    },
  };
}

/** Each row's id plus one, and 0 for NULL. */
export function codesOf(ids: Vector, scratch: Arena): Uint32Array | Float64Array {
  if (ids.kind === "id") return scratch.kernel.u32(ids.data, ids.length).slice();
  return Float64Array.from(valuesOf(ids, scratch), (id) => (id === null ? 0 : (id as number) + 1));
}

export function decodeIdsOperator(node: NodeOf<"decodeIds">, input: Operator, context: CubeExecution): Operator {
  const { column, source } = node;
  const { checkpoint } = context.execution;
  const table = tableOf(context, source);

  const ofBitmaps: Compute = async (bitmaps, scratch) => {
    const arrays: Value[] = [];
    for (const ids of valuesOf(bitmaps, scratch) as (Bitmap | null)[]) {
      arrays.push(ids ? await checkpoint.race(table.decode(source.column, ids.toArray())) : []);
      if (checkpoint.due) await checkpoint.pause();
    }
    return boxed(arrays, column);
  };

  const ofIds: Compute = async (ids, scratch) => {
    const codes = codesOf(ids, scratch);
    const present = new Uint32Array(codes.length);
    const rows = new Uint32Array(codes.length);
    let count = 0;
    for (let row = 0; row < codes.length; row++) {
      // Rows come in runs of one id.
      if (codes[row] !== 0 && (count === 0 || present[count - 1] !== codes[row] - 1)) present[count++] = codes[row] - 1;
      rows[row] = codes[row] === 0 ? NO_ROW : count - 1;
    }
    const values = vectorOfPacked(
      await checkpoint.race(table.decodePacked(source.column, present.subarray(0, count))),
      column.type,
      scratch,
    );
    return gather(values, { rows: scratch.put(rows), length: rows.length, hasGaps: true }, scratch);
  };

  return withColumn(node, node.ids, input, context, () => (node.ids.type.kind === "bitmap" ? ofBitmaps : ofIds));
}

export function encodeIdsOperator(node: NodeOf<"encodeIds">, input: Operator, context: CubeExecution): Operator {
  return withColumn(node, node.values, input, context, () => async (values, scratch) => {
    const encoding = tableOf(context, node.source).encode(node.source.column, valuesOf(values, scratch));
    return vectorOf(await context.execution.checkpoint.race(encoding), INTEGER, scratch);
  });
}

/** Below this, a set is looked up in a table with a bit for each id. */
const MAX_FLAT_IDS = 2 ** 28;

function membershipIn(ids: Bitmap): (id: number) => boolean {
  const members = ids.toArray();
  const last = members.at(-1) ?? 0;
  if (last >= MAX_FLAT_IDS) return (id) => ids.has(id);
  const bits = new Uint32Array((last >>> 5) + 1);
  for (const id of members) bits[id >>> 5] |= 1 << id;
  return (id) => id <= last && ((bits[id >>> 5] >>> id) & 1) === 1;
}

export function testIdsOperator(node: NodeOf<"testIds">, input: Operator, context: CubeExecution): Operator {
  return withColumn(node, node.ids, input, context, async () => {
    const { ids, inside, outside, ofNull } = await outcomesOf(node.test, node.source, context);
    const [has, book] = [membershipIn(ids), new CodeBook(BOOLEAN, [ofNull, outside, inside])];
    return (tested, scratch) => {
      const codes = codesOf(tested, scratch);
      const outcomes = new Uint32Array(codes.length);
      for (let row = 0; row < codes.length; row++) outcomes[row] = codes[row] === 0 ? 1 : has(codes[row] - 1) ? 3 : 2;
      return { kind: "coded", type: BOOLEAN, length: codes.length, data: scratch.put(outcomes), book };
    };
  });
}
