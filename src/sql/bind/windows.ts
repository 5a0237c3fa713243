import type { FuncCall, Node, WindowDef } from "libpg-query";
import type { Binder } from "../../expression/bind/binder.ts";
import { expectCount } from "../../expression/bind/functions/signature.ts";
import { functionName, type ParsedCall } from "../../expression/parse/syntax.ts";
import { type Column, DOUBLE, type Expression, INTEGER, INTERVAL } from "../../expression/tree.ts";
import { suggestion } from "../../values/names.ts";
import { isTemporal } from "../../values/type-names.ts";
import type { DataType, Interval, Value } from "../../values/types.ts";
import type { FrameEdge, SortKey, WindowFunction } from "../execute/plan.ts";
import { isPresent } from "../logical/compose.ts";
import type { LogicalWindow } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { AGGREGATE_FUNCTIONS } from "./aggregate-functions.ts";
import type { AggregateSink } from "./aggregate-use.ts";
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

interface Signature {
  /** What each argument is: any value, which also gives the result's type, or an integer. */
  parameters: ("value" | "integer")[];
  required: number;
  type?: DataType;
}

const ranking = (type: DataType): Signature => ({ parameters: [], required: 0, type });

/** The window functions that are no aggregates. */
export const WINDOW_FUNCTIONS = new Map<string, Signature>([
  ["row_number", ranking(INTEGER)],
  ["rank", ranking(INTEGER)],
  ["dense_rank", ranking(INTEGER)],
  ["percent_rank", ranking(DOUBLE)],
  ["cume_dist", ranking(DOUBLE)],
  ["ntile", { parameters: ["integer"], required: 1, type: INTEGER }],
  ["lag", { parameters: ["value", "integer", "value"], required: 1 }],
  ["lead", { parameters: ["value", "integer", "value"], required: 1 }],
  ["first_value", { parameters: ["value"], required: 1 }],
  ["last_value", { parameters: ["value"], required: 1 }],
  ["nth_value", { parameters: ["value", "integer"], required: 2 }],
]);

/** What OVER says. */
type Over = Pick<LogicalWindow, "partition" | "order" | "frame">;

const rowsBetween = (start: number, end: number): Over["frame"] => [
  { unit: "rows", offset: start },
  { unit: "rows", offset: end },
];

/** With IGNORE NULLS, lag and lead count through the values on one side of the row. */
const NEAREST_VALUE = {
  lag: { kind: "last_value", frame: rowsBetween(Number.NEGATIVE_INFINITY, -1) },
  lead: { kind: "first_value", frame: rowsBetween(1, Number.POSITIVE_INFINITY) },
} as const;

function isNegative(offset: Value): boolean {
  if (typeof offset !== "object") return Number(offset) < 0;
  const { months, days, microseconds } = offset as Interval;
  return months < 0 || days < 0 || microseconds < 0;
}

/** The window functions that the clauses of one SELECT ask for. */
export class Windows {
  readonly calls: LogicalWindow[] = [];
  readonly #planner: Planner;
  readonly #named: (WindowDef & { name: string })[];

  constructor(planner: Planner, windowClause: Node[] = []) {
    this.#planner = planner;
    this.#named = windowClause.map((node) => (node as { WindowDef: WindowDef & { name: string } }).WindowDef);
  }

  /** Takes the aggregates of a call with OVER. */
  over(definition: WindowDef, binder: Binder): AggregateSink {
    return {
      add: ({ type, location, order, ...call }) => {
        if (order.length === 0) return this.#add(type, call, definition, binder);
        const message = "A window function takes no order of its own. Put ORDER BY in OVER (...), or group the rows.";
        throw this.#planner.error("UNSUPPORTED", message, location);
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
    const { parameters, required, type } = signature;
    const given = (call.args ?? []).map((node) => binder.bind(node));
    expectCount(name, given, required, parameters.length);
    const anyValues = given.filter((_, i) => parameters[i] === "value");
    const valueType = type ?? binder.unify(anyValues, name)[0].type;
    const args = given.map((argument, i) => binder.coerce(argument, parameters[i] === "value" ? valueType : INTEGER));
    const computed = { function: { kind: name } as WindowFunction, args, distinct: false, filters: [] };
    const over = call.over as WindowDef;
    if (!(call as ParsedCall).ignoresNulls) return this.#add(valueType, computed, over, binder);
    if (type) throw this.#planner.error("INVALID_SQL", `${name} takes no IGNORE NULLS. Remove it.`, call.location);
    const filters = [isPresent(args[0])];
    if (name !== "lag" && name !== "lead") return this.#add(valueType, { ...computed, filters }, over, binder);
    const { kind, frame } = NEAREST_VALUE[name];
    const nearest = { ...computed, function: { kind }, args: args.slice(0, 2), filters, frame };
    return this.#planner.operate("coalesce", this.#add(valueType, nearest, over, binder), ...args.slice(2));
  }

  #add(
    type: DataType,
    call: Omit<LogicalWindow, "slot" | keyof Over> & Partial<Over>,
    definition: WindowDef,
    binder: Binder,
  ): Column {
    const slot = this.#planner.slot(call.function.kind, type);
    const base = definition.name === undefined ? definition : this.#find(definition.name, this.#named, definition);
    this.calls.push({ slot, ...this.#bindWindow(this.#inherited(base, this.#named), binder), ...call });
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

  #bindWindow(definition: WindowDef, binder: Binder): Over {
    const { partitionClause = [], orderClause = [], frameOptions = 0, location } = definition;
    if (frameOptions & EXCLUSIONS) {
      throw this.#planner.error(
        "UNSUPPORTED",
        "EXCLUDE is not supported. End the frame before the current row.",
        location,
      );
    }
    const order = orderClause.map((node) => sortKeyOf(this.#planner, node, (key) => binder.bind(key)));
    const edgeOf = (options: number, offset: Node | undefined): FrameEdge => {
      const unit = frameOptions & ROWS ? "rows" : "peers";
      if (options & UNBOUNDED_PRECEDING) return { unit: "rows", offset: Number.NEGATIVE_INFINITY };
      if (options & UNBOUNDED_FOLLOWING) return { unit: "rows", offset: Number.POSITIVE_INFINITY };
      if (options & CURRENT_ROW) return { unit, offset: 0 };
      const preceding = (options & PRECEDING) !== 0;
      if (frameOptions & RANGE) return this.#rangeEdge(order, binder.bind(offset as Node), preceding, binder);
      const count = countOf(binder, offset as Node, "A frame's offset") ?? Number.POSITIVE_INFINITY;
      return { unit, offset: preceding ? -count : count };
    };
    const frame: Over["frame"] = [
      edgeOf(frameOptions, definition.startOffset),
      edgeOf(frameOptions >> 1, definition.endOffset),
    ];
    return { partition: partitionClause.map((node) => binder.bind(node)), order, frame };
  }

  #rangeEdge(order: SortKey[], given: Expression, preceding: boolean, binder: Binder): FrameEdge {
    const fail = (message: string): Error => this.#planner.error("INVALID_SQL", message, given.location);
    if (order.length !== 1) throw fail("RANGE with an offset needs exactly one expression in the window's ORDER BY.");
    const [key] = order;
    if (key.expression.type.kind === "text") throw fail("RANGE with an offset cannot order by text. Add a cast.");
    const isTextInterval = given.kind === "constant" && given.untyped && isTemporal(key.expression.type);
    const offset = isTextInterval ? binder.coerce(given, INTERVAL) : given;
    const isValid = offset.kind === "constant" && offset.value !== null && !isNegative(offset.value);
    if (!isValid && !binder.context.parameterTypes) {
      throw fail("A frame's offset must be a constant that is not negative.");
    }
    const moved = this.#planner.operate(preceding === key.descending ? "+" : "-", key.expression, offset);
    const [expression, limit] = binder.unify([key.expression, moved], "RANGE");
    return { unit: "range", key: { ...key, expression }, limit };
  }
}
