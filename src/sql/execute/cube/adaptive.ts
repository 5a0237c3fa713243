// Algebra on sets pays only while the sets are few and large. That shows as they are read.
import type { Bitmap } from "../../../bitmap/bitmap.ts";
import type { Value } from "../../../values/types.ts";
import type { Execution, Operator } from "../operator.ts";
import { unionOperator } from "../streaming.ts";
import { batchesOf, collectValues, type ValueTable } from "./batches.ts";
import type { NodeOf } from "./context.ts";

/** Intersecting two small sets takes about as long as joining so many single ids. */
const IDS_AN_OPERATION = 100;
/** So few operations cost less than starting again. */
const FREE_OPERATIONS = 200;
const MAX_SETS = 50_000;

/** Makes the `adaptive` node above take its second input. All that stand between have given no row yet. */
export class SetsTooSmall extends Error {}

/** Gives up unless so many operations on sets cost less than taking their ids one by one. */
export function requireWorthwhile(operations: number, ids: number): void {
  if (operations > FREE_OPERATIONS + ids / IDS_AN_OPERATION) throw new SetsTooSmall();
}

/** An operator's rows, with the ids that each has for the column of which `present` tells, and how many those are. */
export interface SetTable extends ValueTable {
  sets: (Bitmap | null)[];
  ids: (Bitmap | null)[];
  total: number;
}

export async function collectSets(
  input: Operator,
  names: { sets: string; present: string },
  execution: Execution,
): Promise<SetTable> {
  const table = await collectValues(input, execution, MAX_SETS);
  if (table.length > MAX_SETS) throw new SetsTooSmall();
  const named = (name: string): Value[] => table.columns[input.columns.findIndex((column) => column.name === name)];
  const [sets, present] = [named(names.sets) as (Bitmap | null)[], named(names.present)];
  const ids = sets.map((set, row) => (present[row] === null ? null : set));
  return { ...table, sets, ids, total: ids.reduce((sum, set) => sum + (set?.size ?? 0), 0) };
}

/** The nodes whose sets proved too small. A plan is of one version, so they would again. */
const gaveUp = new WeakSet<NodeOf<"adaptive">>();

export function adaptiveOperator(node: NodeOf<"adaptive">, execution: Execution): Operator {
  let choice = Number(gaveUp.has(node));
  const batchesOfChoice = (): ReturnType<Operator["batches"]> =>
    unionOperator(node, [execution.open(node.inputs[choice])]).batches();
  return {
    columns: node.columns,
    async *batches() {
      if (node.rows !== undefined) {
        const table = await collectValues(execution.open(node.inputs[0]), execution, node.rows);
        choice = 1;
        return yield* table.length < node.rows ? batchesOfChoice() : batchesOf(node.columns, table, execution);
      }
      try {
        yield* batchesOfChoice();
      } catch (error) {
        if (!(error instanceof SetsTooSmall) || choice++ > 0) throw error;
        gaveUp.add(node);
        yield* batchesOfChoice();
      }
    },
  };
}
