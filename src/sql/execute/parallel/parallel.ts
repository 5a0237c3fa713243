import type { ThreadExecutor } from "../../../runtime/executor.ts";
import type { RowScanNode } from "../cube/nodes.ts";
import type { Operator } from "../operator.ts";
import type { AggregateNode, SortNode } from "../plan.ts";
import { dividePlan } from "./combine.ts";
import type { ParallelExecution } from "./pieces.ts";
import { isIdIn, LEAST_ROWS, openScanPieces } from "./scan-pieces.ts";
import { openSetPieces } from "./set-pieces.ts";

/** `alone` is the node's operator in one piece, which serves unless its input proves large. */
export function dividedOperator(
  node: AggregateNode | SortNode | RowScanNode,
  alone: Operator,
  threads: (() => Promise<ThreadExecutor | undefined>) | undefined,
  execution: ParallelExecution,
): Operator {
  const division = dividePlan(node, isIdIn(execution.scans));
  if (!division) return alone;
  const { source } = division.split;
  if (source.kind === "rowScan" && (!threads || execution.scans.tableOf(source).count < LEAST_ROWS)) return alone;
  const start = async (): Promise<ThreadExecutor | undefined> => threads?.();
  return {
    columns: alone.columns,
    async *batches() {
      const divided = await (source.kind === "rowScan"
        ? openScanPieces(division, node.kind === "rowScan", start, execution)
        : openSetPieces(division, start, execution));
      yield* (divided ?? alone).batches();
    },
  };
}
