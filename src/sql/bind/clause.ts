import type { FuncCall, Node } from "libpg-query";
import { Binder } from "../../expression/bind/binder.ts";
import { ALL_COLUMNS } from "../../expression/parse/respell.ts";
import { columnReferencesIn, functionName, locationOf } from "../../expression/parse/syntax.ts";
import { type Expression, keyOf } from "../../expression/tree.ts";
import type { Output } from "../logical/plan.ts";
import { AGGREGATE_FUNCTIONS, bindAggregate, isAggregate } from "./aggregate-functions.ts";
import type { AggregateSink } from "./aggregate-use.ts";
import { BITMAP_FUNCTIONS, bindBitmapFunction } from "./bitmap-functions.ts";
import { among, type Environment } from "./environment.ts";
import { type Field, findField, named, unknownField } from "./fields.ts";
import type { Grouping } from "./grouping.ts";
import { pathColumn } from "./paths.ts";
import { type BoundSeries, bindSeries, isRowFunction } from "./series.ts";
import { bindSubquery } from "./subquery.ts";
import { WINDOW_FUNCTIONS, type Windows } from "./windows.ts";

/** What a clause allows beyond the columns of FROM. */
export interface Allowed {
  grouping?: Grouping;
  windows?: Windows;
  /** Takes the one function of a SELECT that gives rows. */
  series?: BoundSeries[];
  /** Result columns, for names that FROM lacks. */
  aliases?: Output[];
  /** Result columns that are not bound yet, for names that no query has. */
  targets?: { name: string; node: Node }[];
  /** Lets an alias hide a column of FROM. */
  aliasesFirst?: boolean;
  /** The fields as aggregates see them, if that differs. */
  rowFields?: Field[];
}

const FUNCTIONS = [...AGGREGATE_FUNCTIONS, ...BITMAP_FUNCTIONS, ...WINDOW_FUNCTIONS.keys()];
/** The functions that can give the size of their bitmap without building it. */
const CAN_COUNT = new Set(["bitmap_agg", "bitmap_union", "bitmap_and", "bitmap_or", "bitmap_xor", "bitmap_andnot"]);

/** The result column of a name, if there is one. */
export function findAlias({ planner }: Environment, aliases: Output[], name: string, at?: number): Output | undefined {
  const matches = named(aliases, name);
  if (matches.every(({ expression }) => keyOf(expression) === keyOf(matches[0].expression))) return matches[0];
  const message = `Several result columns are named ${JSON.stringify(name)}. Give them different names with AS.`;
  throw planner.error("INVALID_SQL", message, at);
}

/** Binds the expressions of one clause, which messages call `clause`. */
export function clauseBinder(environment: Environment, fields: Field[], clause: string, allowed: Allowed = {}): Binder {
  const { planner } = environment;
  const { grouping, windows, aliases = [], aliasesFirst } = allowed;

  function column(names: string[], location: number): Expression {
    const alias = (): Output | undefined =>
      names.length === 1 ? findAlias(environment, aliases, names[0], location) : undefined;
    const found = (aliasesFirst ? alias() : undefined) ?? findField(planner, fields, names, location) ?? alias();
    if (found) return found.expression.kind === "column" ? { ...found.expression, location } : found.expression;
    if (names[0] === ALL_COLUMNS)
      throw planner.error("INVALID_SQL", "ALL cannot stand here. Name the columns.", location);
    const enclosing = environment.outer?.(names, location);
    if (enclosing) return enclosing;
    const targets = names.length === 1 ? named(allowed.targets ?? [], names[0]) : [];
    if (targets.length === 1) {
      const others = allowed.targets?.slice(0, allowed.targets.indexOf(targets[0]));
      return clauseBinder(environment, fields, clause, { targets: others }).bind(targets[0].node);
    }
    const aliasNames = aliases.map(({ name }) => name);
    throw unknownField(planner, fields, names, aliasNames, location);
  }

  function rowBinder(): Binder {
    return clauseBinder(environment, allowed.rowFields ?? fields, "another aggregate");
  }

  function misplaced(what: string, remedy: string, location?: number): Error {
    return planner.error("INVALID_SQL", `${what} cannot be used in ${clause}. ${remedy}`, location, {
      fault: "grouping",
    });
  }

  /** Where a call's aggregates go, and how its arguments are bound. */
  function contextOf(call: FuncCall): { sink: AggregateSink; binder: Binder } {
    const subquery = "Compute it in a subquery, and use it from there.";
    if (call.over) {
      if (!windows) throw misplaced("A window function", subquery, call.location);
      const binder = clauseBinder(environment, fields, "another window function", {
        ...allowed,
        windows: undefined,
        series: undefined,
      });
      return { sink: windows.over(call.over, binder), binder };
    }
    if (!grouping) throw misplaced("An aggregate", clause === "WHERE" ? "Use HAVING." : subquery, call.location);
    return { sink: grouping, binder: rowBinder() };
  }

  /** In SQL, an aggregate of nothing but outer columns belongs to the outer query. */
  function checkOwnRows(call: FuncCall): void {
    const references = columnReferencesIn(call);
    if (references.length === 0 || references.some((names) => findField(planner, fields, names))) return;
    const message = "This aggregate reads only columns of the query around it. Move it out of the subquery.";
    throw planner.error("UNSUPPORTED", message, call.location);
  }

  /** `counted` asks for the size of the bitmap that the call gives. */
  function bindCall(call: FuncCall, binder: Binder, counted = false): Expression | undefined {
    const name = functionName(call);
    if (isAggregate(name)) {
      const aggregate = bindAggregate(planner, call, contextOf(call), counted);
      if (environment.outer && !call.over) checkOwnRows(call);
      return aggregate;
    }
    if (call.over) {
      const context = contextOf(call);
      return windows?.bindFunction(call, context.binder);
    }
    if (isRowFunction(name)) {
      if (allowed.series?.length !== 0)
        throw misplaced(`This ${name}`, `Write FROM ${name}(...) AS t (x).`, call.location);
      allowed.series.push(
        bindSeries(planner, call, clauseBinder(environment, fields, name, { ...allowed, series: undefined })),
      );
      return allowed.series[0].value;
    }
    if (WINDOW_FUNCTIONS.has(name)) {
      throw planner.error("INVALID_SQL", `${name} is a window function. Add OVER (...) after it.`, call.location);
    }
    const bindSize = (node: Node): Expression | undefined =>
      "FuncCall" in node && CAN_COUNT.has(functionName(node.FuncCall))
        ? bindCall(node.FuncCall, binder, true)
        : undefined;
    return bindBitmapFunction(planner, call, binder, bindSize, counted);
  }

  function intercept(node: Node, binder: Binder): Expression | undefined {
    const nested = pathColumn(node, (names) => findField(planner, fields, names) ?? environment.outer?.(names, 0));
    if (nested) return { ...binder.bind(nested), mayBeText: true };
    if ("FuncCall" in node) return bindCall(node.FuncCall, binder);
    if ("SubLink" in node) {
      return bindSubquery(environment, among(planner, fields, environment.outer), node.SubLink, binder);
    }
    if (!("GroupingFunc" in node)) return undefined;
    if (!grouping) throw misplaced("grouping()", "Use it in SELECT, HAVING or ORDER BY.", locationOf(node));
    const plain = clauseBinder(environment, fields, "grouping()", { aliases });
    return grouping.bindGrouping((node.GroupingFunc.args ?? []).map((argument) => plain.bind(argument)));
  }

  return new Binder(planner.context, { column, intercept, functions: FUNCTIONS });
}
