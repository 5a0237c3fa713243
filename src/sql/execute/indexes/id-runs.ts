// Lets an operator that works for each id take its input as runs: all the rows of one id, together and in time order.
import { evaluate, isBounded } from "../../../expression/evaluate/evaluate.ts";
import { columnsOf, type Expression } from "../../../expression/tree.ts";
import { gather, gatherBatch, trueRows } from "../../../vector/gather.ts";
import { type Batch, type IdVector, LONG_BATCH_ROWS } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import type { RowScanNode } from "../cube/nodes.ts";
import { requestOfScan, type Scans, withPlanNames } from "../cube/scan-batches.ts";
import { columnOf, evaluateAll } from "../evaluate.ts";
import type { Execution, IdRuns, RunBatch } from "../operator.ts";
import type { PhysicalPlan } from "../plan.ts";
import { batchOf } from "../streaming.ts";
import type { RowsById } from "./ordered-index.ts";

/** A scan with filters and projections on top, which keep a batch in one piece. */
interface Pipeline {
  scan: RowScanNode;
  /** The stored name of each column that comes through unchanged. */
  stored: Map<string, string | undefined>;
  apply(batch: Batch, scratch: Arena): Batch;
}

const fitsPage = (expression: Expression): boolean => isBounded(expression, LONG_BATCH_ROWS);

function pipelineOf(plan: PhysicalPlan): Pipeline | undefined {
  if (plan.kind === "rowScan") {
    const stored = new Map(plan.columns.map((one) => [one.name, one.stored]));
    return { scan: plan, stored, apply: (batch) => withPlanNames(batch, plan) };
  }
  const input = plan.kind === "filter" || plan.kind === "project" ? pipelineOf(plan.input) : undefined;
  if (input && plan.kind === "filter" && fitsPage(plan.condition)) {
    const apply: Pipeline["apply"] = (given, scratch) => {
      const batch = input.apply(given, scratch);
      return gatherBatch(batch, trueRows(evaluate(plan.condition, batch, scratch), scratch), scratch);
    };
    return { ...input, apply };
  }
  if (!input || plan.kind !== "project") return undefined;
  const expressions = plan.outputs.map(({ expression }) => expression);
  const sources = expressions.map((one) => (one.kind === "column" ? input.stored.get(one.name) : undefined));
  const apply: Pipeline["apply"] = (given, scratch) => {
    const batch = input.apply(given, scratch);
    return batchOf(plan.outputs, evaluateAll(expressions, batch, scratch), batch.length);
  };
  const stored = new Map(plan.outputs.map(({ name }, i) => [name, sources[i]]));
  return expressions.every(fitsPage) ? { scan: input.scan, stored, apply } : undefined;
}

function runsOf(batch: Batch, key: string, scratch: Arena): RunBatch {
  const all = columnOf(batch, key) as IdVector;
  const bounds = scratch.allocate(4 * (batch.length + 1));
  const count = scratch.exports.listRuns(all.data, batch.length, bounds);
  return { batch, bounds, count, ids: () => gather(all, { rows: bounds, length: count }, scratch), scratch };
}

/** Absent unless `key` is an id of a scan that was asked for before, and `read` can be evaluated on whole batches. */
export async function openIdRuns(
  plan: PhysicalPlan,
  key: Expression,
  read: Expression[],
  execution: Execution & { scans: Scans },
): Promise<IdRuns | undefined> {
  const pipeline = pipelineOf(plan);
  if (!pipeline || key.kind !== "column" || !read.every(fitsPage)) return undefined;
  const { scan, stored, apply } = pipeline;
  const [table, id] = [execution.scans.tableOf(scan), stored.get(key.name)];
  const { distinct, time } = table.source.schema;
  if (!distinct.some((one) => one.column === id && one.scope === "global")) return undefined;
  const request = await execution.scans.requestOf(scan, execution);
  if (request.askedBefore !== "of these rows" || request.share) return undefined;
  const rows = await (await import("./ordered-index.ts")).openRowsById(table, request, id as string, execution);
  if (!rows) return undefined;

  async function* applied<Result>(
    batches: AsyncIterable<Batch>,
    finish: (batch: Batch, scratch: Arena) => Result,
  ): AsyncGenerator<Result> {
    const scratch = execution.workspace.arena();
    try {
      for await (const given of batches) {
        scratch.reset();
        const batch = apply(given, scratch);
        if (batch.length > 0) yield finish(batch, scratch);
      }
    } finally {
      scratch.close();
    }
  }
  async function* marked(runs: NonNullable<RowsById["marked"]>, used: Expression[]): AsyncGenerator<RunBatch> {
    const names = new Set(used.flatMap(columnsOf).map(({ name }) => name));
    const node = { ...scan, columns: scan.columns.filter(({ name }) => names.has(name)) };
    for await (const one of runs(requestOfScan(node).columns)) yield { ...one, batch: withPlanNames(one.batch, node) };
  }
  const storedOf = (one: Expression): string | undefined => (one.kind === "column" ? stored.get(one.name) : undefined);
  return {
    isTime: (one) => storedOf(one) !== undefined && storedOf(one) === time?.column,
    isStored: (one) => storedOf(one) !== undefined,
    runs: (used) =>
      plan === scan && rows.marked
        ? marked(rows.marked, used)
        : applied(rows.runs(), (batch, scratch) => runsOf(batch, key.name, scratch)),
    rest: () => applied(rows.rest(), (batch) => batch),
  };
}
