// What each kind of node does, in a few words.
import type { RowFilter } from "../../cube/rows/request.ts";
import { type Expression, isCall } from "../../expression/tree.ts";
import type { IdTest, Pairing } from "../execute/cube/nodes.ts";
import type { AggregateCall, NamedExpression, PhysicalPlan, SortKey, WindowCall } from "../execute/plan.ts";
import { printExpression as print } from "./print-expression.ts";

/** A list with its title, or nothing if it is empty. */
function part(title: string, items: (string | undefined)[], separator = ", "): string[] {
  const given = items.filter((item) => item !== undefined);
  return given.length === 0 ? [] : [`${title} ${given.join(separator)}`.trim()];
}

const conditions = (title: string, list: (Expression | undefined)[]): string[] =>
  part(
    title,
    list.map((one) => one && term(one)),
    " and ",
  );

function named({ name, expression }: NamedExpression): string {
  return expression.kind === "column" && expression.name === name ? name : `${print(expression)} as ${name}`;
}

function sortKey({ expression, descending, nullsFirst }: SortKey): string {
  return (
    print(expression) +
    (descending ? " desc" : "") +
    (nullsFirst === descending ? "" : nullsFirst ? " nulls first" : " nulls last")
  );
}

function callText({ name, function: { kind }, args, distinct, filter, ...rest }: AggregateCall | WindowCall): string {
  const order = part(" order by", "order" in rest ? (rest.order ?? []).map(sortKey) : []);
  const inside = [
    `${distinct ? "distinct " : ""}${args.map(print).join(", ") || (kind === "count" ? "*" : "")}`,
    ...order,
  ].join(" ");
  return `${kind}(${inside})${filter ? ` filter (${print(filter)})` : ""} as ${name}`;
}

function pairing({ keys, condition }: Pairing): string[] {
  const equalities = keys.map(
    ({ left, right, nullsEqual }) => `${print(left)} ${nullsEqual ? "is not distinct from" : "="} ${print(right)}`,
  );
  return part("on", [...equalities, condition && print(condition)], " and ");
}

function idTest(subject: string, test: IdTest): string {
  if (test.kind === "null") return `${subject} is null`;
  if (test.kind === "first") return `${subject} among the ${test.descending ? "last" : "first"} ${test.count}`;
  return test.kind === "set"
    ? `${subject} in ${print(test.ids)}`
    : `${subject} ${test.negated ? "<>" : "in"} ${print(test.values)}`;
}

/** A condition that can stand beside others. */
function term(condition: Expression): string {
  return isCall(condition, "or") ? `(${print(condition)})` : print(condition);
}

function rowFilter(filter: RowFilter): string {
  if (filter.kind === "contenders") return `${filter.column} may be among the first ${filter.limit}`;
  return filter.kind === "dimension" ? term(filter.condition) : `${filter.column} in a range`;
}

/** The name of a node's operator, and the parts of its description. */
export function describeNode(node: PhysicalPlan): [operator: string, ...details: string[]] {
  switch (node.kind) {
    case "cuboidScan": {
      const aggregates = node.aggregates.map(({ name, aggregate, filters }) =>
        [
          `${aggregate.kind}(${"column" in aggregate ? aggregate.column : "*"})`,
          ...conditions("where", filters),
          `as ${name}`,
        ].join(" "),
      );
      return [
        "Read cuboids",
        node.cube,
        ...conditions("where", node.filters),
        ...part("by", node.keys.map(named)),
        ...part("", aggregates),
      ];
    }
    case "rowScan": {
      const tests = node.idFilters.map(({ column, test, wanted }) => (wanted ? "" : "not ") + idTest(column, test));
      return [
        "Read rows",
        node.cube,
        ...part(
          "where",
          [...node.filters.map(rowFilter), ...tests, node.contenders && rowFilter(node.contenders)],
          " and ",
        ),
        ...part(
          "",
          node.columns.map(({ name }) => name),
        ),
      ];
    }
    case "lookupScan":
      return ["Read lookup", node.lookup];
    case "batches":
      return ["Batches"];
    case "values":
      return [
        "Values",
        ...part(
          "",
          node.columns.map(({ name }) => name),
        ),
      ];
    case "filter":
      return ["Filter", print(node.condition)];
    case "project":
      return ["Project", ...part("", node.outputs.map(named))];
    case "aggregate":
      return [
        "Aggregate",
        ...part("by", node.keys.map(named)),
        ...part("", node.calls.map(callText)),
        ...conditions("weighted by", [node.weight]),
      ];
    case "join":
      return [
        "Join",
        node.type,
        ...pairing(node),
        ...part("", [node.membership && `${print(node.membership.left)} in ${print(node.membership.right)}`]),
        ...part("as", [node.mark]),
      ];
    case "sort":
      return ["Sort", ...part("by", node.keys.map(sortKey)), ...part("first", [node.limit?.toString()])];
    case "contenders":
      return ["Keep contenders", `for the first ${node.limit} by ${sortKey(node.key)}`];
    case "translateIds":
      return ["Translate ids", `${print(node.ids)} as ${node.column.name}`];
    case "limit":
      return [
        "Limit",
        ...part("", [node.count?.toString()]),
        ...part("offset", node.offset > 0 ? [`${node.offset}`] : []),
      ];
    case "window":
      return [
        "Window",
        ...part("partition by", node.partition.map(print)),
        ...part("order by", node.order.map(sortKey)),
        ...part("", node.calls.map(callText)),
      ];
    case "union":
      return [
        node.inputs.length > 1 ? "Union" : "Rename",
        ...part(
          "",
          node.columns.map(({ name }) => name),
        ),
      ];
    case "shared":
      return [
        "Shared rows",
        `number ${node.id}`,
        ...part(
          "",
          node.columns.map(({ name }) => name),
        ),
      ];
    case "decodeIds":
      return ["Decode ids", `${print(node.ids)} as ${node.column.name}`];
    case "encodeIds":
      return ["Encode ids", `${print(node.values)} as ${node.column.name}`];
    case "testIds":
      return ["Test ids", `${idTest(print(node.ids), node.test)} as ${node.column.name}`];
    case "matchValues":
      return ["Match values", `of ${print(node.ids)}`, `${print(node.condition)} as ${node.column.name}`];
    case "series":
      return ["Series", `${node.bounds.map(print).join(", ")} as ${node.column.name}`];
    case "repeat":
      return ["Repeat rows", `${print(node.count)} times`];
    case "unnestIds":
      return ["List ids", `${node.sets} as ${node.column.name}`];
    case "splitSets":
      return [
        "Split sets",
        node.sets,
        ...part(
          "by",
          node.tests.map(({ name, test }) => `${idTest("id", test)} as ${name}`),
        ),
        ...conditions("where", [node.condition]),
      ];
    case "joinSets":
      return [
        "Join sets",
        node.type,
        `${node.sides.map(({ sets }) => sets).join(" with ")} as ${node.column.name}`,
        ...pairing(node),
      ];
    case "groupSets": {
      const calls = node.calls.map(
        ({ name, kind, distinct, expression }) =>
          `${kind}(${distinct ? "distinct " : ""}${print(expression)}) as ${name}`,
      );
      return ["Group sets", node.sets, ...part("by", node.keys.map(named)), ...part("", calls)];
    }
    case "adaptive":
      return [
        "Either",
        node.rows === undefined
          ? "sets of ids, or single ids if the sets are small"
          : "the first ids, or all if those give too few rows",
      ];
    case "subqueries":
      return [
        "Run subqueries",
        ...part(
          "",
          node.subqueries.flatMap(({ names }) => names),
        ),
        "then the last input",
      ];
  }
}

export function inputsOfNode(node: PhysicalPlan): PhysicalPlan[] {
  if (node.kind === "subqueries") return [...node.subqueries.map(({ input }) => input), node.input];
  if ("left" in node) return [node.left, node.right];
  return "inputs" in node ? node.inputs : "input" in node ? [node.input] : [];
}
