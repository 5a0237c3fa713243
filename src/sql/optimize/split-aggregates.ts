// A cube stores aggregates of whole columns. These identities turn an aggregate of an expression into those.
import { cast } from "../../expression/bind/coercion.ts";
import { type Call, type Constant, columnsOf, constant, type Expression, INTEGER } from "../../expression/tree.ts";
import { isNumeric } from "../../values/type-names.ts";
import type { DataType } from "../../values/types.ts";
import { aggregateKey, sumType, widens } from "../logical/build.ts";
import {
  allOf,
  applied,
  guardOf,
  isNull,
  isNullConstant,
  isPresent,
  isResult,
  not,
  onlyIf,
  splitCondition,
  ZERO,
} from "../logical/compose.ts";
import type { LogicalAggregate, Query } from "../logical/plan.ts";
import type { Planner } from "../logical/planner.ts";
import { scansUnder } from "../logical/properties.ts";
import { type Replacements, replacementsOf, rewriteUp } from "../logical/traverse.ts";

/** Each branch becomes an aggregate whose filter repeats all the tests, which takes quadratic time. */
const MAX_SPLIT_BRANCHES = 256;
const SPLITTABLE = new Set(["count", "sum", "avg", "min", "max", "bitmap_agg"]);

/** An aggregate of at most one argument, before it has a slot. */
interface Part {
  kind: "count" | "sum" | "avg" | "min" | "max" | "bitmap_agg";
  argument?: Expression;
  type: DataType;
  distinct: boolean;
  filters: Expression[];
}

/** The operand of a call that multiplies it by a constant, as a widening cast or a change of sign also do. */
function scaledOperand({ name, args, type }: Call): Expression | undefined {
  const [first, second] = args;
  const isFactor = (part?: Expression): boolean =>
    part?.kind === "constant" && Number.isFinite(Number(part.value ?? NaN));
  if (!isNumeric(type)) return undefined;
  if (name === "cast") return widens(first.type, type) ? first : undefined;
  if (name === "-") return second ? undefined : first;
  if (name === "*") return isFactor(first) ? second : isFactor(second) ? first : undefined;
  return name === "/" && type.kind === "double" && isFactor(second) ? first : undefined;
}

/** The aggregates of one grouping, as they are split. */
class Splitter {
  readonly calls = new Map<string, LogicalAggregate>();
  readonly #planner: Planner;
  /** Rows are aggregated as they are. Only a CASE around a value is worth turning into a filter, which keeps ids. */
  readonly #readsCuboids: boolean;

  constructor(planner: Planner, readsCuboids: boolean) {
    this.#planner = planner;
    this.#readsCuboids = readsCuboids;
  }

  keep(call: LogicalAggregate): Expression {
    const key = aggregateKey(call);
    const known = this.calls.get(key) ?? call;
    this.calls.set(key, known);
    return known.slot;
  }

  /** An aggregate as an expression over simpler ones. */
  split(part: Part): Expression {
    const { kind, argument, distinct, filters } = part;
    if (!argument) return this.#add(part);
    const cubes = columnsOf(argument).flatMap((input) => this.#planner.referenceOf(input) ?? []);
    const ofSet = distinct || kind === "bitmap_agg";
    if (kind === "avg" && this.#readsCuboids) {
      const total = this.split({ ...part, kind: "sum", type: sumType(argument.type) });
      return applied("average", total, this.split({ ...part, kind: "count", type: INTEGER }));
    }
    if (cubes.some((cube) => (ofSet ? cube.distinctOf(argument) : cube.measureOf(argument)))) return this.#add(part);
    const guarded = splitCondition(argument);
    if (guarded) return this.split({ ...part, argument: guarded.value, filters: [...filters, guarded.condition] });
    if (ofSet || argument.type.kind === "bitmap" || !this.#readsCuboids) return this.#add(part);
    const isTotal = kind === "count" || kind === "sum";
    if (argument.kind === "constant") return isTotal ? this.#ofConstant(part, argument) : this.#add(part);
    const isOfDimensions = cubes.every((cube) => cube.overDimensions(argument));
    if (kind === "count" && isOfDimensions)
      return this.#add({ ...part, argument: undefined, filters: [...filters, isPresent(argument)] });
    // An expression of dimensions needs no splitting, but the cube counts `CASE WHEN ... THEN 1 ELSE 0 END` fastest so.
    const isFlag = isTotal && argument.kind === "call" && argument.name === "case" && argument.args.length === 3;
    const isWorthIt = argument.kind === "call" && (isFlag || !isOfDimensions);
    return (isWorthIt && this.#ofCall(part, argument)) || this.#add(part);
  }

  #add({ kind, argument, type, distinct, filters }: Part): Expression {
    const args = argument ? [argument] : [];
    return this.keep({ slot: this.#planner.slot(kind, type), function: { kind }, args, distinct, filters, order: [] });
  }

  #as(expression: Expression, type: DataType): Expression {
    return cast(expression, type, this.#planner.context);
  }

  #ofConstant(part: Part, value: Constant): Expression {
    const { kind, type } = part;
    if (value.value === null) return constant(kind === "count" ? 0 : null, type);
    const rows = this.#add({ ...part, kind: "count", type: INTEGER, argument: undefined });
    return kind === "count" ? rows : this.#as(applied("*", this.#as(value, type), applied("nullif", rows, ZERO)), type);
  }

  /** The aggregate of all rows, from its results over parts of them. */
  #merged({ kind, type }: Part, results: Expression[]): Expression {
    const parts = results.filter((result) => !isNullConstant(result));
    if (parts.length <= 1) return parts[0] ?? results[0];
    if (kind === "min" || kind === "max") return applied(kind === "min" ? "least" : "greatest", ...parts);
    const terms = kind === "count" ? parts : parts.map((part) => applied("coalesce", part, ZERO));
    const total = this.#as(
      terms.reduce((sum, term) => applied("+", sum, term)),
      type,
    );
    return kind === "count" ? total : onlyIf([not(allOf(parts.map(isNull)))], total);
  }

  #ofScaled(part: Part, call: Call, operand: Expression): Expression | undefined {
    const { kind, type } = part;
    if (kind === "count") return this.split({ ...part, argument: operand });
    if (kind !== "sum" && call.name !== "cast") return undefined;
    const inner = this.split({
      ...part,
      argument: operand,
      type: kind === "sum" ? sumType(operand.type) : operand.type,
    });
    if (call.name === "cast") return this.#as(inner, type);
    return this.#as(applied(call.name, ...call.args.map((one) => (one === operand ? inner : one))), type);
  }

  #ofCall(part: Part, call: Call): Expression | undefined {
    const { kind, filters } = part;
    const operand = scaledOperand(call);
    if (operand) return this.#ofScaled(part, call, operand);
    if (call.name === "case" && call.args.length <= MAX_SPLIT_BRANCHES * 2 + 1) {
      const results = call.args.flatMap((argument, i) =>
        isResult(i, call)
          ? this.split({ ...part, argument, filters: [...filters, guardOf(call, (_, index) => index === i)] })
          : [],
      );
      return this.#merged(part, results);
    }
    const [, fallback] = call.args;
    if (call.name !== "coalesce" || call.args.length !== 2 || fallback.kind !== "constant") return undefined;
    if (kind === "count" && fallback.value !== null) return this.split({ ...part, argument: fallback });
    if (kind !== "sum" || fallback.value !== 0) return undefined;
    return this.#merged(
      part,
      call.args.map((argument) => this.split({ ...part, argument })),
    );
  }
}

/** Whether a call has no simpler form. */
function isPlain({ function: { kind }, args, distinct }: LogicalAggregate): boolean {
  if (!SPLITTABLE.has(kind) || args.length !== 1 || args[0].type.kind === "interval") return true;
  return kind !== "avg" && (distinct || kind !== "count") && args[0].kind === "column";
}

export function splitAggregates(query: Query, planner: Planner): Query {
  return rewriteUp(query, (node) => {
    if (node.kind !== "aggregate" && node.kind !== "groupingSets") return undefined;
    if (node.calls.every(isPlain)) return undefined;
    const readsCuboids = scansUnder(node.input, 1).some(({ reference }) => !planner.references[reference].readsRows);
    const splitter = new Splitter(planner, readsCuboids);
    const results = node.calls.map((call) => {
      const { function: computed, args, distinct, filters, slot } = call;
      if (isPlain(call)) return splitter.keep(call);
      return splitter.split({
        kind: computed.kind as Part["kind"],
        argument: args[0],
        type: slot.type,
        distinct,
        filters,
      });
    });
    const changed = node.calls.flatMap(({ slot }, i) => (results[i] === slot ? [] : i));
    const replacements: Replacements = replacementsOf(
      changed.map((i) => node.calls[i].slot),
      changed.map((i) => (results[i].kind === "constant" ? planner.opaque(results[i]) : results[i])),
    );
    return { plan: { ...node, calls: [...splitter.calls.values()] }, replacements };
  });
}
