import type { Node, ResTarget, SelectStmt, SortBy } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { outputName } from "../../expression/parse/output-name.ts";
import { ALL_COLUMNS } from "../../expression/parse/respell.ts";
import { columnReference, locationOf, type ParsedSelect, type ParsedStar } from "../../expression/parse/syntax.ts";
import { columnsOf, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import { filtered } from "../logical/build.ts";
import { TRUE } from "../logical/compose.ts";
import type { LogicalPlan, Output, Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { provides } from "../logical/properties.ts";
import { mapEach, mapWindow, mentions } from "../logical/traverse.ts";
import { type Allowed, clauseBinder, findAlias } from "./clause.ts";
import { withCommonTables } from "./common-tables.ts";
import type { Environment } from "./environment.ts";
import { type Field, type From, findField, starFields, withoutFields } from "./fields.ts";
import { bindFrom } from "./from.ts";
import { Grouping } from "./grouping.ts";
import { outputAt, rangeOf, sortKeyOf } from "./order.ts";
import { pathColumn } from "./paths.ts";
import type { BoundSeries } from "./series.ts";
import { bindSetOperation, bindValues } from "./set-operations.ts";
import { Windows } from "./windows.ts";

const MAX_COLUMNS = 2000;

const isAll = (node: Node): boolean => columnReference(node)?.[0] === ALL_COLUMNS;
const ordinal = (index: number): Node => ({ A_Const: { ival: { ival: index + 1 } } });

/** The clauses of one SELECT that come after its FROM and WHERE. */
class Clauses {
  readonly #environment: Environment;
  readonly #planner: Planner;
  readonly #statement: ParsedSelect;
  readonly #from: From;
  readonly #fields: Field[];
  readonly #hasGroupingSets: boolean;
  readonly #outputs: Output[] = [];
  readonly #series: BoundSeries[] = [];
  readonly #grouping: Grouping;
  readonly #windows: Windows;

  constructor(environment: Environment, statement: SelectStmt, from: From) {
    this.#environment = environment;
    this.#planner = environment.planner;
    this.#statement = statement;
    this.#from = from;
    this.#hasGroupingSets = statement.groupClause?.some((node) => "GroupingSet" in node) ?? false;
    this.#fields = this.#hasGroupingSets ? keptApart(this.#planner, from.fields) : from.fields;
    this.#grouping = new Grouping(this.#planner, from.plan);
    this.#windows = new Windows(this.#planner, statement.windowClause);
  }

  /** `given` are the result columns of a statement that has no list of its own. */
  bind(given?: Output[]): Query {
    const [planner, grouping, windows] = [this.#planner, this.#grouping, this.#windows];
    const { groupClause, groupDistinct, havingClause, sortClause = [], distinctClause } = this.#statement;
    if (given) this.#outputs.push(...given);
    else this.#bindOutputs();
    if (groupClause)
      grouping.groupBy(this.#groupItems(groupClause), groupDistinct === true, (node) => this.#bindGroupKey(node));
    if (havingClause) grouping.require();
    const having =
      havingClause && this.#bindLate("HAVING", { grouping }, (binder) => binder.condition(havingClause, "HAVING"));
    const { qualifyClause } = this.#statement;
    const qualify =
      qualifyClause &&
      this.#bindLate("QUALIFY", { grouping, windows }, (binder) => binder.condition(qualifyClause, "QUALIFY"));
    const keys = this.#sortItems(sortClause).map((node) => sortKeyOf(planner, node, (key) => this.#bindSortKey(key)));
    // A plain DISTINCT is parsed as a list of one empty node.
    const distinctOn = (distinctClause ?? [])
      .filter((node) => Object.keys(node).length > 0)
      .map((node) => this.#bindSortKey(node));

    const { plan: groups, lift } = grouping.result();
    let plan: LogicalPlan = having ? filtered(groups, [lift(having)]) : groups;
    const calls = windows.calls.map((call) => mapWindow(call, lift));
    if (calls.length > 0) plan = { kind: "window", input: plan, calls };
    if (qualify) plan = filtered(plan, [lift(qualify)]);
    for (const { slot, bounds } of this.#series) plan = { kind: "series", input: plan, slot, bounds: bounds.map(lift) };
    const outputs = mapEach(this.#outputs, lift);
    const order = mapEach(keys, lift);
    if (distinctOn.length > 0) plan = { kind: "distinctOn", input: plan, keys: distinctOn.map(lift), order };
    else if (distinctClause) {
      const selected = outputs.map((output) => output.expression);
      for (const { expression } of order) this.#checkSelected(expression, selected);
      plan = { kind: "distinct", input: plan, keys: selected };
    }
    const { offset, count } = rangeOf(clauseBinder(this.#environment, [], "LIMIT"), this.#statement);
    const isOrdered = order.length + offset > 0 || count !== undefined;
    return { plan: isOrdered ? { kind: "order", input: plan, keys: order, offset, count } : plan, outputs };
  }

  #binder(clause: string, allowed: Allowed): Binder {
    return clauseBinder(this.#environment, this.#fields, clause, {
      ...allowed,
      aliases: this.#outputs,
      rowFields: this.#from.fields,
    });
  }

  #bindOutputs(): void {
    const { targetList = [] } = this.#statement;
    if (targetList.length === 0) throw this.#planner.error("INVALID_SQL", "SELECT needs at least one column.");
    const binder = this.#binder("SELECT", { grouping: this.#grouping, windows: this.#windows, series: this.#series });
    for (const target of targetList) {
      const { name, val, location } = (target as { ResTarget: ResTarget }).ResTarget;
      if (this.#outputs.length >= MAX_COLUMNS) {
        throw this.#planner.error(
          "LIMIT",
          `A SELECT can have at most ${MAX_COLUMNS} columns. Split it into several.`,
          location,
        );
      }
      const node = val as Node;
      const names = columnReference(node);
      if ("ColumnRef" in node && node.ColumnRef.fields?.some((part) => "A_Star" in part)) {
        const all = starFields(this.#planner, this.#fields, names?.at(-2), location);
        const fields = withoutFields(this.#planner, all, (node.ColumnRef as ParsedStar).excluded, location);
        this.#outputs.push(...fields.map((field) => ({ name: field.name, expression: placedAt(field, location) })));
        continue;
      }
      const bound = binder.bind(node);
      // A grouping set can turn a constant result column into NULL, but not equal constants elsewhere.
      const expression = this.#hasGroupingSets && bound.kind === "constant" ? this.#planner.opaque(bound) : bound;
      const find = (path: string[]): Field | undefined => findField(this.#planner, this.#fields, path);
      const path = names ?? columnReference(pathColumn(node, find) ?? node);
      const field = path && find(path);
      this.#outputs.push({ name: name ?? field?.name ?? outputName(node), expression });
    }
  }

  /** `GROUP BY ALL` is the result columns that read rows outside of any aggregate or window function. */
  #groupItems(items: Node[]): Node[] {
    if (!isAll(items[0])) return items;
    return this.#outputs.flatMap(({ expression }, i) => {
      const columns = columnsOf(expression);
      return columns.length > 0 && columns.every((column) => provides(this.#from.plan, column)) ? ordinal(i) : [];
    });
  }

  #sortItems(items: Node[]): Node[] {
    const first = (items[0] as { SortBy: SortBy } | undefined)?.SortBy;
    if (!first || !isAll(first.node as Node)) return items;
    return [...this.#outputs.map((_, i) => ({ SortBy: { ...first, node: ordinal(i) } })), ...items.slice(1)];
  }

  #bindGroupKey(node: Node): Expression {
    const key = outputAt(this.#planner, this.#outputs, node)?.expression ?? this.#binder("GROUP BY", {}).bind(node);
    if (!mentions(key, [...this.#grouping.slots, ...[...this.#windows.calls, ...this.#series].map(({ slot }) => slot)]))
      return key;
    const message =
      "GROUP BY names a result column that holds an aggregate, a window function or a series. Group by the others.";
    throw this.#planner.error("INVALID_SQL", message, locationOf(node), { fault: "grouping" });
  }

  #bindSortKey(node: Node): Expression {
    const names = columnReference(node);
    const output =
      names?.length === 1
        ? findAlias(this.#environment, this.#outputs, names[0], locationOf(node))
        : outputAt(this.#planner, this.#outputs, node);
    const allowed = { grouping: this.#grouping, windows: this.#windows };
    return output?.expression ?? this.#bindLate("ORDER BY", allowed, (binder) => binder.bind(node));
  }

  /** In HAVING and ORDER BY, a name that is both a column and an alias is the column, unless that is not grouped. */
  #bindLate(clause: string, allowed: Allowed, bind: (binder: Binder) => Expression): Expression {
    const bound = bind(this.#binder(clause, allowed));
    if (!this.#grouping.used || !this.#grouping.ungrouped(bound)) return bound;
    return bind(this.#binder(clause, { ...allowed, aliasesFirst: true }));
  }

  #checkSelected(key: Expression, selected: Expression[]): void {
    const keys = new Set(selected.map(keyOf));
    const [loose] = columnsOf(rewrite(key, (node) => (keys.has(keyOf(node)) ? TRUE : undefined)));
    if (!loose) return;
    const message = "With SELECT DISTINCT, ORDER BY can use only what is selected. Select this too, or use GROUP BY.";
    throw this.#planner.error("INVALID_SQL", message, loose.location);
  }
}

/** A grouping set can leave out one column of a subquery and keep another, though they have one expression. */
function keptApart(planner: Planner, fields: Field[]): Field[] {
  const firsts = new Map(
    fields
      .filter((field) => !field.reach)
      .reverse()
      .map((field) => [keyOf(field.expression), field]),
  );
  return fields.map((field) => {
    const isOwn = field.expression.kind === "column" && firsts.get(keyOf(field.expression)) === field;
    return isOwn || field.reach ? field : { ...field, expression: planner.opaque(field.expression) };
  });
}

function placedAt({ expression }: Field, location?: number): Expression {
  return expression.kind === "column" ? { ...expression, location } : expression;
}

export function bindSelect(statement: SelectStmt, outer: Environment): Query {
  const { planner } = outer;
  if (statement.intoClause || statement.lockingClause) {
    throw planner.error(
      "UNSUPPORTED",
      "SELECT INTO and FOR UPDATE are not supported: queries only read. Remove the clause.",
    );
  }
  const environment = statement.withClause ? withCommonTables(outer, statement.withClause) : outer;
  if (statement.op === "SETOP_NONE" && !statement.valuesLists) {
    return new Clauses(environment, statement, bindFrom(environment, statement)).bind();
  }
  const { plan, outputs } = (statement.valuesLists ? bindValues : bindSetOperation)(environment, statement);
  return new Clauses(environment, statement, { plan, fields: outputs }).bind(outputs);
}
