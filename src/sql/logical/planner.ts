import type { DistinctColumn } from "../../cube/model/schema.ts";
import type { ErrorCode, ErrorDetails, TriecubeError } from "../../errors.ts";
import { callFunction } from "../../expression/bind/functions/index.ts";
import { type Column, type Context, column, type Expression } from "../../expression/tree.ts";
import type { DataType } from "../../values/types.ts";
import type { AccessPath } from "../catalog/access-paths.ts";
import type { Cube } from "../catalog/cube.ts";
import { CubeReference } from "../catalog/cube-reference.ts";
import { bareCall, OPAQUE, SUBQUERY } from "./compose.ts";
import type { Assignment, Query, Subquery } from "./plan.ts";

/** A distinct column with global ids, of one mention of a cube. */
export interface IdColumn extends DistinctColumn {
  reference: CubeReference;
}

/** What the stages share while they plan one statement: its names, and the queries that its plan refers to. */
export class Planner {
  readonly context: Context;
  readonly cubes: Cube[];
  readonly references: CubeReference[] = [];
  /** By the name of the call that stands for each. */
  readonly subqueries = new Map<string, Subquery>();
  /** The names of those that proved too long for a list of values. */
  readonly joinedSubqueries = new Set<string>();
  /** The WITH queries that run once, and how often each is named. */
  readonly sharedQueries: { query: Query; mentions: number }[] = [];
  /** What each group key was made from, by the name of its slot. */
  readonly #grouped = new Map<string, Expression>();
  readonly #twins = new Map<string, CubeReference>();
  #names = 0;

  constructor(context: Context, cubes: Cube[]) {
    this.context = context;
    this.cubes = cubes;
  }

  error(code: ErrorCode, message: string, location?: number, details?: ErrorDetails): TriecubeError {
    return this.context.text.error(code, message, location, details);
  }

  nextNumber(): number {
    return this.#names++;
  }

  /** A column with a name of its own, for a result that the plan makes. `label` is for those who read the plan. */
  slot(label: string, type: DataType, location?: number): Column {
    return column(`${label}#${this.nextNumber()}`, type, location);
  }

  /** A slot for an expression, labelled after it. */
  slotFor(expression: Expression): Column {
    const label = expression.kind === "constant" ? "constant" : expression.name.replace(/[#@]\d+$/, "");
    return this.slot(expression.kind === "call" && !/^\w+$/.test(label) ? "value" : label, expression.type);
  }

  groupKey(expression: Expression): Assignment {
    const slot = this.slotFor(expression);
    this.#grouped.set(slot.name, expression);
    return { slot, expression };
  }

  refer(cube: Cube): CubeReference {
    const reference = new CubeReference(cube, this.references.length, this.joinedSubqueries);
    this.references.push(reference);
    return reference;
  }

  /** A second mention of a cube, for a rule that reads it in two ways. It starts at an access path of `source`. */
  twinOf(reference: CubeReference, source: AccessPath["source"]): CubeReference {
    const key = `${source} ${reference.index}`;
    const cube = this.cubes.find(({ table }) => table === reference.table) as Cube;
    const paths = cube.paths.slice(cube.paths.findIndex((path) => path.source === source));
    const twin = this.#twins.get(key) ?? this.refer({ ...cube, paths });
    this.#twins.set(key, twin);
    return twin;
  }

  /** The mention of a cube that a column is from, if any. */
  referenceOf({ name }: Column): CubeReference | undefined {
    return this.references[Number(name.slice(name.lastIndexOf("@") + 1))];
  }

  /** The distinct column that an expression is, also as a group key, unless its access path has it as a dimension. */
  idColumnOf(expression: Expression): IdColumn | undefined {
    if (expression.kind !== "column") return undefined;
    const reference = this.referenceOf(expression);
    const grouped = reference ? undefined : this.#grouped.get(expression.name);
    if (grouped) return this.idColumnOf(grouped);
    const distinct = reference?.distinctOf(expression);
    if (!reference || distinct?.scope !== "global" || reference.path.dimensions.has(distinct.column)) return undefined;
    return { reference, ...distinct };
  }

  /** A column whose dictionary a bitmap's ids are from. */
  idColumnOfBitmap({ column: name, dictionary }: Extract<DataType, { kind: "bitmap" }>): IdColumn {
    const all = this.references.flatMap((reference) => reference.schema.distinct.map((one) => ({ reference, ...one })));
    return all.find((one) => one.column === name && (one.dictionary ?? "") === dictionary) as IdColumn;
  }

  /** Whether two expressions are distinct columns whose ids mean the same. */
  sharesIds(pair: Expression[]): boolean {
    const [a, b] = pair.map((expression) => this.idColumnOf(expression));
    return a !== undefined && b !== undefined && a.dictionary === b.dictionary;
  }

  /** The name of a cube's column, or a description of an expression, for messages. */
  describe(expression: Expression): string {
    const name = expression.kind === "column" ? this.referenceOf(expression)?.nameOf(expression) : undefined;
    return name === undefined ? "this expression" : JSON.stringify(name);
  }

  /** Applies an operator or function to operands that may need converting, or may not fit. */
  operate(name: string, ...args: Expression[]): Expression {
    try {
      return callFunction(name, args, this.context);
    } catch (error) {
      throw this.context.text.place(error, args.at(-1)?.location);
    }
  }

  /** An expression that is neither folded into what reads it, nor taken for an equal one. */
  opaque(expression: Expression): Expression {
    return bareCall(`${OPAQUE}#${this.nextNumber()}`, expression.type, [expression], expression.location);
  }

  /** The call that stands for a subquery. */
  addSubquery(subquery: Subquery, type: DataType, args: Expression[]): Expression {
    const name = `${SUBQUERY}#${this.nextNumber()}`;
    this.subqueries.set(name, subquery);
    return bareCall(name, type, args, subquery.location);
  }

  joinSubquery(name: string): void {
    this.joinedSubqueries.add(name);
    for (const reference of this.references) reference.forgetExpressions();
  }

  subqueryOf(expression: Expression): Subquery | undefined {
    return expression.kind === "call" ? this.subqueries.get(expression.name) : undefined;
  }
}
