import type { Operator } from "../operator.ts";
import type { CubeNode } from "../plan.ts";
import { adaptiveOperator } from "./adaptive.ts";
import type { CubeExecution } from "./context.ts";
import { decodeIdsOperator, encodeIdsOperator, testIdsOperator } from "./dictionary.ts";
import { repeatOperator, unnestIdsOperator } from "./expand.ts";
import { groupSetsOperator } from "./group-sets.ts";
import { splitSetsOperator } from "./id-tests.ts";
import { joinSetsOperator } from "./join-sets.ts";
import { matchValuesOperator } from "./match-values.ts";
import { cuboidScanOperator, lookupScanOperator, rowScanOperator } from "./scans.ts";
import { seriesOperator } from "./series.ts";
import { subqueriesOperator } from "./subqueries.ts";
import { translateIdsOperator } from "./translate.ts";

export function openCubeNode(node: CubeNode, context: CubeExecution): Operator {
  const { execution } = context;
  switch (node.kind) {
    case "cuboidScan":
      return cuboidScanOperator(node, context);
    case "rowScan":
      return rowScanOperator(node, context);
    case "lookupScan":
      return lookupScanOperator(node, context);
    case "decodeIds":
      return decodeIdsOperator(node, execution.open(node.input), context);
    case "encodeIds":
      return encodeIdsOperator(node, execution.open(node.input), context);
    case "translateIds":
      return translateIdsOperator(node, execution.open(node.input), context);
    case "testIds":
      return testIdsOperator(node, execution.open(node.input), context);
    case "matchValues":
      return matchValuesOperator(node, execution.open(node.input), context);
    case "series":
      return seriesOperator(node, execution.open(node.input), execution);
    case "repeat":
      return repeatOperator(node, execution.open(node.input), execution);
    case "unnestIds":
      return unnestIdsOperator(node, execution.open(node.input), execution);
    case "splitSets":
      return splitSetsOperator(node, execution.open(node.input), context);
    case "joinSets":
      return joinSetsOperator(node, [execution.open(node.left), execution.open(node.right)], execution);
    case "groupSets":
      return groupSetsOperator(node, execution.open(node.input), execution);
    case "adaptive":
      return adaptiveOperator(node, execution);
    case "subqueries":
      return subqueriesOperator(node, context);
  }
}
