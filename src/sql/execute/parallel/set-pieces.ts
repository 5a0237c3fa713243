// Runs a plan that takes the ids of large sets one by one, a range of ids at a time. The state for a range stays in
// the processor's cache, and threads take some ranges each.
import type { ThreadExecutor } from "../../../runtime/executor.ts";
import { unnestIdsOperator } from "../cube/expand.ts";
import type { IdSlice } from "../indexes/samples.ts";
import type { Operator } from "../operator.ts";
import type { BatchesNode, PhysicalPlan } from "../plan.ts";
import type { Division } from "./combine.ts";
import { HeldSets } from "./held-sets.ts";
import { canBeSent, copyOf, gathered, isFree, type ParallelExecution, standIn } from "./pieces.ts";
import { leavesOf, type Unnesting } from "./split.ts";

const IDS_A_PIECE = 250_000;
/** Fewer ids are done before a message has gone to a thread and back. */
const LEAST_IDS = 1_000_000;
/** Cutting a set takes about as long as a query takes for so many of its ids. */
const IDS_A_CUT = 1000;

/** By the operators that stand in for their nodes, so that a plan in one piece does not read them again. */
const heldSets = new WeakMap<Operator, HeldSets>();

async function hold(node: Unnesting, execution: ParallelExecution): Promise<HeldSets> {
  const known = execution.standIns.get(node);
  if (known) return heldSets.get(known) as HeldSets;
  const held = await new HeldSets(execution.open(node.input), node.sets, execution).readAhead();
  const operator = unnestIdsOperator(node, held, execution);
  heldSets.set(operator, held);
  execution.standIns.set(node, operator);
  return held;
}

/** Gives `undefined` if the sets are too small or too many. */
export async function openSetPieces(
  { split, combine }: Division,
  start: () => Promise<ThreadExecutor | undefined>,
  execution: ParallelExecution,
): Promise<Operator | undefined> {
  const { parts, wholes } = leavesOf(split);
  // Each piece would build its own table of a join's other side.
  if (wholes.length > 0) return undefined;
  const held = new Map<PhysicalPlan, HeldSets>();
  for (const node of parts) held.set(node, await hold(node as Unnesting, execution));
  const all = [...held.values()];
  const { total } = all.reduce((a, b) => (a.total < b.total ? b : a));
  const count = Math.min(total / IDS_A_PIECE, ...all.map((sets) => sets.total / (IDS_A_CUT * (sets.length || 1))));
  if (total < LEAST_IDS || count < 2) return undefined;

  const ranges = (all.find((sets) => sets.total === total) as HeldSets).ranges(Math.floor(count));
  const pieceOf = (inputOf: (node: PhysicalPlan) => BatchesNode): PhysicalPlan =>
    split.piece({ part: (node) => ({ ...(node as Unnesting), input: inputOf(node) }), whole: (plan) => plan });
  const within = (node: PhysicalPlan, range: IdSlice): Operator => (held.get(node) as HeldSets).within(range);
  const here = ranges.map((range) => pieceOf((node) => standIn(within(node, range), execution)));
  const { columns } = execution.openHere(here[0]);
  const joined = (inputs: PhysicalPlan[]): PhysicalPlan => ({ kind: "union", inputs, columns });

  const threads = canBeSent(here[0]) ? await start() : undefined;
  const shares = threads && isFree(threads) ? Math.min(threads.slots + 1, ranges.length) : 1;
  if (!threads || shares === 1) return execution.openHere(combine(joined(here)));
  const shareOf = <Item>(items: Item[], index: number): Item[] =>
    items.slice(Math.floor((index * items.length) / shares), Math.floor(((index + 1) * items.length) / shares));
  const plans = [joined(shareOf(here, 0))];
  for (let index = 1; index < shares; index++) {
    const pieces: PhysicalPlan[] = [];
    for (const range of shareOf(ranges, index)) {
      const copies = new Map<PhysicalPlan, BatchesNode | undefined>();
      for (const node of parts) copies.set(node, await copyOf(within(node, range), execution, Infinity));
      pieces.push(pieceOf((node) => copies.get(node) as BatchesNode));
      if (execution.checkpoint.due) await execution.checkpoint.pause();
    }
    plans.push(joined(pieces));
  }
  const tasks = plans.map((plan) => ({ plan, sources: {} }));
  return execution.openHere(combine(standIn(gathered(tasks, threads, execution), execution)));
}
