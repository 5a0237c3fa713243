// string_agg and array_agg.
import { TriecubeError } from "../../../errors.ts";
import type { Value } from "../../../values/types.ts";
import { ColumnStore } from "../../../vector/column-store.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { gather } from "../../../vector/gather.ts";
import { inSteps } from "../../../vector/growing-array.ts";
import { BATCH_ROWS } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { AggregateCall } from "../plan.ts";
import { checkIndivisible } from "../spill/budget.ts";
import { type Accumulator, type AggregateKind, type GroupedRows, pickRows } from "./accumulator.ts";
import { CollectedRows } from "./collected.ts";

/** Below the longest string of any JavaScript engine. */
const MOST_CHARACTERS = 2 ** 28;
const STEP_VALUES = 1 << 12;

/** Adds each row as often as its weight says. */
async function addRepeated(collected: CollectedRows, rows: GroupedRows, arena: Arena, scratch: Arena): Promise<void> {
  const listed: number[] = [];
  const flush = async (): Promise<void> => {
    const list = { rows: scratch.put(Uint32Array.from(listed)), length: listed.splice(0).length };
    await collected.add(pickRows({ ...rows, length: -1, weights: 0 }, list, scratch));
    checkIndivisible(arena, "The list of one group", "Aggregate fewer rows");
    if (arena.workspace.checkpoint.due) await arena.workspace.checkpoint.pause();
  };
  for (const [row, weight] of Array.from(scratch.kernel.i64(rows.weights, rows.length), Number).entries()) {
    for (let copy = 0; copy < weight; copy++) if (listed.push(row) === BATCH_ROWS) await flush();
  }
  await flush();
}

/** `combine` gets a list of each argument's values, for a group that has any rows. */
function listAccumulator(call: AggregateCall, arena: Arena, combine: (lists: Value[][]) => Value): Accumulator {
  const { args, order = [], type } = call;
  const collected = new CollectedRows(
    [...args, ...order.map((key) => key.expression)].map((one) => one.type),
    arena,
  );
  return {
    add: (rows, scratch) => (rows.weights ? addRepeated(collected, rows, arena, scratch) : collected.add(rows)),
    async finish(_, groupCount) {
      const ordering = await collected.sort(groupCount, order);
      const columns = collected.columns.slice(0, args.length);
      const [results, scratch] = [new ColumnStore(type, arena), arena.child()];
      let group = 0;
      let lists = columns.map((): Value[] => []);
      const finished: Value[] = [];
      const finishUpTo = (position: number): void => {
        const ends = arena.kernel.u32(ordering.ends, groupCount);
        for (; group < groupCount && ends[group] <= position; group++) {
          finished.push(lists[0].length > 0 ? combine(lists) : null);
          lists = columns.map(() => []);
        }
      };
      const keepFinished = (): Promise<void> => results.append(vectorOf(finished.splice(0), type, scratch), scratch);
      finishUpTo(0);
      await inSteps(arena, ordering.length, STEP_VALUES, (from, to) => {
        scratch.reset();
        const rows = { rows: ordering.order + 4 * from, length: to - from };
        const values = columns.map((column) => valuesOf(gather(column, rows, scratch), scratch));
        for (let position = from, end = 0; position < to; position = end) {
          end = Math.min(to, arena.kernel.u32(ordering.ends + 4 * group, 1)[0]);
          for (const [i, list] of lists.entries()) list.push(...values[i].slice(position - from, end - from));
          finishUpTo(end);
        }
        return keepFinished();
      });
      await keepFinished();
      scratch.close();
      return results.vector;
    },
  };
}

function joined([texts, separators]: Value[][]): string {
  const parts = texts.map((text, i) => (i === 0 ? text : `${separators[i] ?? ""}${text}`) as string);
  if (parts.reduce((sum, part) => sum + part.length, 0) <= MOST_CHARACTERS) return parts.join("");
  throw new TriecubeError("LIMIT", `string_agg would make over ${MOST_CHARACTERS} characters. Aggregate fewer rows.`);
}

export const STRING_AGG: AggregateKind = { create: (call, arena) => listAccumulator(call, arena, joined), required: 1 };

export const ARRAY_AGG: AggregateKind = {
  create: (call, arena) => listAccumulator(call, arena, ([values]) => values),
  required: 0,
};
