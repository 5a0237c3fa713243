import type { Node, ResTarget, SelectStmt, SortBy } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { outputName } from "../../expression/parse/output-name.ts";
import { ALL_COLUMNS } from "../../expression/parse/respell.ts";
import { columnReference, locationOf } from "../../expression/parse/syntax.ts";
import { columnsOf, conjuncts, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import { opaque, TRUE } from "../compose.ts";
import type { Planner } from "../planner.ts";
import { DistinctRows } from "../sources/basic.ts";
import type { Output, Query } from "../sources/source.ts";
import { mapWindowCall, windowed } from "../sources/window.ts";
import { type Allowed, clauseBinder, findAlias } from "./clause.ts";
import { withCommonTables } from "./common-tables.ts";
import type { Environment } from "./environment.ts";
import { type Field, type From, findField, starFields } from "./fields.ts";
import { planFrom } from "./from.ts";
import { Grouping } from "./grouping.ts";
import { ordered, outputAt, rangeOf, sortKeyOf } from "./order.ts";
import { planSetOperation, planValues } from "./set-operations.ts";
import { Windows } from "./windows.ts";

const MAX_COLUMNS = 2000;

const isAll = (node: Node): boolean => columnReference(node)?.[0] === ALL_COLUMNS;
const ordinal = (index: number): Node => ({ A_Const: { ival: { ival: index + 1 } } });

/** The clauses of one SELECT that come after its FROM and WHERE. */
class Clauses {
  readonly #environment: Environment;
  readonly #planner: Planner;
  readonly #statement: SelectStmt;
  readonly #from: From;
  readonly #fields: Field[];
  readonly #hasGroupingSets: boolean;
  readonly #outputs: Output[] = [];
  readonly #grouping: Grouping;
  readonly #windows: Windows;

  constructor(environment: Environment, statement: SelectStmt, from: From) {
    this.#environment = environment;
    this.#planner = environment.planner;
    this.#statement = statement;
    this.#from = from;
    this.#hasGroupingSets = statement.groupClause?.some((node) => "GroupingSet" in node) ?? false;
    this.#fields = this.#hasGroupingSets ? keptApart(this.#planner, from.fields) : from.fields;
    this.#grouping = new Grouping(this.#planner, from.source);
    this.#windows = new Windows(this.#planner, statement.windowClause);
  }

  /** `given` are the result columns of a statement that has no list of its own. */
  plan(given?: Output[]): Query {
    const [planner, grouping, windows] = [this.#planner, this.#grouping, this.#windows];
    const { groupClause, groupDistinct, havingClause, sortClause = [], distinctClause } = this.#statement;
    if (given) this.#outputs.push(...given);
    else this.#bindOutputs();
    if (groupClause)
      grouping.groupBy(this.#groupItems(groupClause), groupDistinct === true, (node) => this.#bindGroupKey(node));
    if (havingClause) grouping.require();
    const having =
      havingClause && this.#bindLate("HAVING", { grouping }, (binder) => binder.condition(havingClause, "HAVING"));
    const keys = this.#sortItems(sortClause).map((node) => sortKeyOf(planner, node, (key) => this.#bindSortKey(key)));
    // A plain DISTINCT is parsed as a list of one empty node.
    const distinctOn = (distinctClause ?? [])
      .filter((node) => Object.keys(node).length > 0)
      .map((node) => this.#bindSortKey(node));

    const { source: groups, lift } = this.#planGroups();
    const calls = windows.calls.map((call) => mapWindowCall(call, lift));
    let source = windowed(planner, having ? groups.where(conjuncts(lift(having))) : groups, calls);
    const outputs = this.#outputs.map(({ name, expression }) => ({ name, expression: lift(expression) }));
    const order = keys.map((key) => ({ ...key, expression: lift(key.expression) }));
    if (distinctClause && distinctOn.length === 0) {
      const selected = outputs.map((output) => output.expression);
      for (const { expression } of order) this.#checkSelected(expression, selected);
      source = new DistinctRows(planner, source, selected);
    }
    const range = rangeOf(clauseBinder(this.#environment, [], "LIMIT"), this.#statement);
    return ordered(planner, { source, outputs }, { keys: order, distinctOn: distinctOn.map(lift), ...range });
  }

  /** The rows after grouping, and how to read an expression of the input from them. */
  #planGroups(): { source: From["source"]; lift: (expression: Expression) => Expression } {
    const grouping = this.#grouping;
    if (!grouping.used) return { source: this.#from.source, lift: (expression) => expression };
    const keys = grouping.distinctKeys;
    if (!keys) return { source: grouping.plan(), lift: (expression) => grouping.overGroups(expression) };
    const lift = (expression: Expression): Expression => {
      grouping.overGroups(expression);
      return expression;
    };
    return { source: new DistinctRows(this.#planner, this.#from.source, keys), lift };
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
    const binder = this.#binder("SELECT", { grouping: this.#grouping, windows: this.#windows });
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
        const fields = starFields(this.#planner, this.#fields, names?.at(-2), location);
        this.#outputs.push(...fields.map((field) => ({ name: field.name, expression: placedAt(field, location) })));
        continue;
      }
      const bound = binder.bind(node);
      // A grouping set can turn a constant result column into NULL, but not equal constants elsewhere.
      const expression = this.#hasGroupingSets && bound.kind === "constant" ? opaque(this.#planner, bound) : bound;
      const field = names && findField(this.#planner, this.#fields, names);
      this.#outputs.push({ name: name ?? field?.name ?? outputName(node), expression });
    }
  }

  /** `GROUP BY ALL` is the result columns that read rows outside of any aggregate or window function. */
  #groupItems(items: Node[]): Node[] {
    if (!isAll(items[0])) return items;
    return this.#outputs.flatMap(({ expression }, i) => {
      const columns = columnsOf(expression);
      return columns.length > 0 && columns.every((column) => this.#from.source.owns(column)) ? ordinal(i) : [];
    });
  }

  #sortItems(items: Node[]): Node[] {
    const first = (items[0] as { SortBy: SortBy } | undefined)?.SortBy;
    if (!first || !isAll(first.node as Node)) return items;
    return [...this.#outputs.map((_, i) => ({ SortBy: { ...first, node: ordinal(i) } })), ...items.slice(1)];
  }

  #bindGroupKey(node: Node): Expression {
    const key = outputAt(this.#planner, this.#outputs, node)?.expression ?? this.#binder("GROUP BY", {}).bind(node);
    if (columnsOf(key).every((column) => this.#from.source.owns(column))) return key;
    const message = "GROUP BY names a result column that holds an aggregate or a window function. Group by the others.";
    throw this.#planner.error("INVALID_SQL", message, locationOf(node));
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
    return isOwn || field.reach ? field : { ...field, expression: opaque(planner, field.expression) };
  });
}

function placedAt({ expression }: Field, location?: number): Expression {
  return expression.kind === "column" ? { ...expression, location } : expression;
}

export function planSelect(statement: SelectStmt, outer: Environment): Query {
  return outer.planner.nested(() => planClauses(statement, outer));
}

function planClauses(statement: SelectStmt, outer: Environment): Query {
  const { planner } = outer;
  if (statement.intoClause || statement.lockingClause) {
    throw planner.error(
      "UNSUPPORTED",
      "SELECT INTO and FOR UPDATE are not supported: queries only read. Remove the clause.",
    );
  }
  const environment = statement.withClause ? withCommonTables(outer, statement.withClause) : outer;
  if (statement.op === "SETOP_NONE" && !statement.valuesLists) {
    return new Clauses(
      environment,
      statement,
      planFrom(environment, statement.fromClause, statement.whereClause),
    ).plan();
  }
  const { source, outputs } = (statement.valuesLists ? planValues : planSetOperation)(environment, statement);
  return new Clauses(environment, statement, { source, fields: outputs }).plan(outputs);
}
