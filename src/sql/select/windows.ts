import type { FuncCall, Node, WindowDef } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { expectCount } from "../../expression/bind/functions/signature.ts";
import { functionName } from "../../expression/parse/syntax.ts";
import { type Column, constant, type Expression, INTEGER, INTERVAL } from "../../expression/tree.ts";
import { suggestion } from "../../values/names.ts";
import { isTemporal } from "../../values/type-names.ts";
import type { DataType, Interval, Value } from "../../values/types.ts";
import { onlyIf, operate } from "../compose.ts";
import type { Planner } from "../planner.ts";
import type { SortKey } from "../rows/sort.ts";
import { overFrames, WINDOW_FUNCTIONS, type WindowFunction } from "../rows/window-functions.ts";
import type { PlannedEdge, Window, WindowCall } from "../sources/window.ts";
import { AGGREGATE_FUNCTIONS, type AggregateSink } from "./aggregate-functions.ts";
import { named } from "./fields.ts";
import { countOf, sortKeyOf } from "./order.ts";

// The bits of a parsed window's `frameOptions`. Each bit for the start of a frame has that for its end above it.
const RANGE = 0x2;
const ROWS = 0x4;
const UNBOUNDED_PRECEDING = 0x20;
const UNBOUNDED_FOLLOWING = 0x80;
const CURRENT_ROW = 0x200;
const PRECEDING = 0x800;
const EXCLUSIONS = 0x38000;

function isNegative(offset: Value): boolean {
  if (typeof offset !== "object") return Number(offset) < 0;
  const { months, days, microseconds } = offset as Interval;
  return months < 0 || days < 0 || microseconds < 0;
}

/** The window functions that the clauses of one SELECT ask for. */
export class Windows {
  readonly calls: WindowCall[] = [];
  readonly #planner: Planner;
  readonly #named: (WindowDef & { name: string })[];

  constructor(planner: Planner, windowClause: Node[] = []) {
    this.#planner = planner;
    this.#named = windowClause.map((node) => (node as { WindowDef: WindowDef & { name: string } }).WindowDef);
  }

  /** Takes the aggregates of a call with OVER. */
  over(definition: WindowDef, binder: Binder): AggregateSink {
    return {
      add: ({ name, type, argument, distinct, filters, location }) => {
        if (name === "statistic") {
          const message = "A window cannot give a percentile or a spread. Group the rows in a subquery, and join it.";
          throw this.#planner.error("UNSUPPORTED", message, location);
        }
        if (distinct || name === "ids" || name === "nullId") {
          const message =
            "A window cannot count distinct values itself. Group the rows, and write bitmap_count(bitmap_union(bitmap_agg(column)) OVER (...)).";
          throw this.#planner.error("UNSUPPORTED", message, location);
        }
        const args = [onlyIf(filters, argument ?? constant(1, INTEGER))];
        return this.#add(type, overFrames(name, type), args, definition, binder);
      },
    };
  }

  /** Binds a call with OVER that is no aggregate. */
  bindFunction(call: FuncCall, binder: Binder): Expression {
    const name = functionName(call);
    const signature = WINDOW_FUNCTIONS.get(name);
    if (!signature) {
      const hint = suggestion(name, [...WINDOW_FUNCTIONS.keys(), ...AGGREGATE_FUNCTIONS]);
      const message = `${name} is neither a window function nor an aggregate, so OVER cannot follow it.${hint}`;
      throw this.#planner.error("INVALID_SQL", message, call.location);
    }
    if (call.agg_filter || call.agg_distinct) {
      throw this.#planner.error("INVALID_SQL", `${name} takes neither FILTER nor DISTINCT.`, call.location);
    }
    const { parameters, required, type, run } = signature;
    const given = (call.args ?? []).map((node) => binder.bind(node));
    expectCount(name, given, required, parameters.length);
    const anyValues = given.filter((_, i) => parameters[i] === "value");
    const valueType = type ?? binder.unify(anyValues, name)[0].type;
    const args = given.map((argument, i) => binder.coerce(argument, parameters[i] === "value" ? valueType : INTEGER));
    return this.#add(valueType, run, args, call.over as WindowDef, binder);
  }

  #add(type: DataType, run: WindowFunction, args: Expression[], definition: WindowDef, binder: Binder): Column {
    const slot = this.#planner.slot(type);
    const base = definition.name === undefined ? definition : this.#find(definition.name, this.#named, definition);
    this.calls.push({ slot, run, args, window: this.#bindWindow(this.#inherited(base, this.#named), binder) });
    return slot;
  }

  #find(name: string, known: (WindowDef & { name: string })[], { location }: WindowDef): WindowDef {
    const [found] = named(known, name);
    if (found) return found;
    throw this.#planner.error(
      "INVALID_SQL",
      `There is no window ${JSON.stringify(name)}. Define it with WINDOW.`,
      location,
    );
  }

  /** A definition with the partition and order of the window that it builds on, which comes before it. */
  #inherited(definition: WindowDef, known: (WindowDef & { name: string })[]): WindowDef {
    if (definition.refname === undefined) return definition;
    const others = known.filter((other) => other !== definition);
    const base = this.#inherited(this.#find(definition.refname, others, definition), others);
    if (definition.partitionClause || (definition.orderClause && base.orderClause)) {
      const message = `A window cannot change the partition or order of ${JSON.stringify(definition.refname)}. Write it out.`;
      throw this.#planner.error("INVALID_SQL", message, definition.location);
    }
    return { partitionClause: base.partitionClause, orderClause: base.orderClause, ...definition };
  }

  #bindWindow(definition: WindowDef, binder: Binder): Window {
    const { partitionClause = [], orderClause = [], frameOptions = 0, location } = definition;
    if (frameOptions & EXCLUSIONS) {
      throw this.#planner.error(
        "UNSUPPORTED",
        "EXCLUDE is not supported. End the frame before the current row.",
        location,
      );
    }
    const order = orderClause.map((node) => sortKeyOf(this.#planner, node, (key) => binder.bind(key)));
    const edgeOf = (options: number, offset: Node | undefined): PlannedEdge => {
      const unit = frameOptions & ROWS ? "rows" : "peers";
      if (options & UNBOUNDED_PRECEDING) return { unit: "rows", offset: Number.NEGATIVE_INFINITY };
      if (options & UNBOUNDED_FOLLOWING) return { unit: "rows", offset: Number.POSITIVE_INFINITY };
      if (options & CURRENT_ROW) return { unit, offset: 0 };
      const preceding = (options & PRECEDING) !== 0;
      if (frameOptions & RANGE) return this.#rangeEdge(order, binder.bind(offset as Node), preceding, binder);
      const count = countOf(binder, offset as Node, "A frame's offset") ?? Number.POSITIVE_INFINITY;
      return { unit, offset: preceding ? -count : count };
    };
    const edges: Window["edges"] = [
      edgeOf(frameOptions, definition.startOffset),
      edgeOf(frameOptions >> 1, definition.endOffset),
    ];
    return { partition: partitionClause.map((node) => binder.bind(node)), order, edges };
  }

  #rangeEdge(order: SortKey[], given: Expression, preceding: boolean, binder: Binder): PlannedEdge {
    const fail = (message: string): Error => this.#planner.error("INVALID_SQL", message, given.location);
    if (order.length !== 1) throw fail("RANGE with an offset needs exactly one expression in the window's ORDER BY.");
    const [key] = order;
    const isTextInterval = given.kind === "constant" && given.untyped && isTemporal(key.expression.type);
    const offset = isTextInterval ? binder.coerce(given, INTERVAL) : given;
    if (offset.kind !== "constant" || offset.value === null || isNegative(offset.value)) {
      throw fail("A frame's offset must be a constant that is not negative.");
    }
    const moved = operate(this.#planner, preceding === key.descending ? "+" : "-", key.expression, offset);
    const [expression, limit] = binder.unify([key.expression, moved], "RANGE");
    return { unit: "range", key: { ...key, expression }, limit };
  }
}
