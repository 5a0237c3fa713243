// `FROM a, b, c WHERE ...` joins next an item that a condition links with those before it, and lookups last.
import { columnsOf, type Expression } from "../../expression/tree.ts";
import { joined } from "../logical/build.ts";
import { type LogicalPlan, ONE_ROW, type Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { provides } from "../logical/properties.ts";
import { rewriteUp } from "../logical/traverse.ts";

function crossedItems(plan: LogicalPlan): LogicalPlan[] {
  const isCross = plan.kind === "join" && plan.type === "inner" && plan.conditions.length === 0 && !plan.domain;
  return isCross ? [...crossedItems(plan.left), ...crossedItems(plan.right)] : [plan];
}

function links(condition: Expression, sides: LogicalPlan[]): boolean {
  const owners = columnsOf(condition).map((column) => sides.findIndex((side) => provides(side, column)));
  return owners.includes(0) && owners.includes(1) && !owners.includes(-1);
}

export function orderJoins(query: Query, planner: Planner): Query {
  return rewriteUp(query, (node) => {
    const items = node.kind === "filter" ? crossedItems(node.input).filter((item) => item !== ONE_ROW) : [];
    if (node.kind !== "filter" || items.length < 2) return undefined;
    let [input, ...waiting] = items.toSorted((a, b) => Number(a.kind === "lookup") - Number(b.kind === "lookup"));
    while (waiting.length > 0) {
      const linked = waiting.findIndex((item) => node.conditions.some((one) => links(one, [input, item])));
      input = joined(planner, "inner", [input, ...waiting.splice(Math.max(0, linked), 1)]);
    }
    return { plan: { ...node, input } };
  });
}
