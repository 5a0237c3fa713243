// A query's plan, for people and for programs.
import { counted } from "../../values/units.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CubeRead } from "../execute/cube/context.ts";
import type { NodeStatistics } from "../execute/execute.ts";
import type { PhysicalPlan } from "../execute/plan.ts";
import { type QueryOptions, signalOf } from "../index.ts";
import { prepare } from "../prepared.ts";
import { describeNode, inputsOfNode } from "./describe-node.ts";

/** How to explain a query. */
export interface ExplainOptions extends QueryOptions {
  /** Runs the query once, and adds what each step gave and how long it took. */
  analyze?: boolean;
}

/** One operator of a plan. It reads the rows of its inputs. */
export interface PlanStep {
  operator: string;
  detail: string;
  /** After a run, unless the step was not needed. The time includes that of its inputs. */
  rows?: number;
  milliseconds?: number;
  /** What a run read from cuboids. */
  read?: CubeRead;
  inputs: PlanStep[];
}

/** How a query is answered. */
export interface QueryPlan {
  /** A line for each step, with its inputs indented below it. */
  text: string;
  root: PlanStep;
}

function linesOfRead({ segments, cells, ids, storedCounts }: CubeRead): string[] {
  const counts = storedCounts ? "Stored counts answered, with no roll-up." : `Rolled up ${counted(ids, "id")}.`;
  const ofSegments = segments.map((segment) => {
    const source = segment.rowTable ? "the row table" : `the cuboid (${segment.cuboid.join(", ")})`;
    return `${segment.days ?? "No days"}: ${source}, ${counted(segment.cells, segment.rowTable ? "row" : "cell")}`;
  });
  return [
    `${counted(cells, "cell")} of ${counted(segments.length, "segment")} passed the filters. ${counts}`,
    ...ofSegments,
  ];
}

function linesOf(
  { operator, detail, rows, milliseconds, read, inputs }: PlanStep,
  indent: string,
  isRun: boolean,
): string[] {
  const measured = rows === undefined ? "not run" : `${counted(rows, "row")}, ${milliseconds?.toFixed(1)} ms`;
  const lines = [`${indent}${operator}${detail && `: ${detail}`}${isRun ? `  (${measured})` : ""}`];
  if (read) lines.push(...linesOfRead(read).map((line) => `${indent}  ${line}`));
  return [...lines, ...inputs.flatMap((input) => linesOf(input, `${indent}  `, isRun))];
}

export async function planQuery(
  catalog: Catalog,
  sql: string,
  parameters?: readonly unknown[],
  options: ExplainOptions = {},
): Promise<QueryPlan> {
  const { analyze = false, ...running } = options;
  const signal = signalOf(running);
  const prepared = await prepare(catalog, sql, parameters);
  const stats = new Map<PhysicalPlan, NodeStatistics>();
  const reads = new Map<object, CubeRead>();
  const copies = new Map<object, object>();
  if (analyze) {
    const run = prepared.run({
      signal,
      stats,
      onRead: (node, read) => reads.set(node, read),
      onCopy: (node, copy) => copies.set(node, copy),
      onRestart: () => stats.clear(),
    });
    for await (const _ of run);
  }
  const shown = new Set<unknown>();
  function stepOf(node: PhysicalPlan): PlanStep {
    const ran = (copies.get(node) ?? node) as PhysicalPlan;
    const [operator, ...details] = describeNode(node);
    const [statistics, read] = [stats.get(ran), reads.get(ran)];
    const identity = node.kind === "shared" ? node.id : node;
    const inputs = shown.has(identity) ? [] : inputsOfNode(node);
    if (shown.has(identity)) details.push("as above");
    shown.add(identity);
    const measured = statistics && { rows: statistics.rows, milliseconds: statistics.ms };
    return { operator, detail: details.join("; "), ...measured, ...(read && { read }), inputs: inputs.map(stepOf) };
  }
  const root = stepOf(prepared.plan);
  return { text: linesOf(root, "", analyze).join("\n"), root };
}
