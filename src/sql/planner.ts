import type { DistinctColumn } from "../cube/model/schema.ts";
import type { AggregateRequest, AggregateResult, CubeTable, ReadReport } from "../cube/scan/request.ts";
import type { ErrorCode, TriecubeError } from "../errors.ts";
import type { Context } from "../expression/bind/binder.ts";
import { type Column, column, type Expression } from "../expression/tree.ts";
import type { DataType } from "../values/types.ts";
import { CubeUse, type Need } from "./cube/cube-use.ts";
import type { Definitions } from "./cube/definitions.ts";
import type { IdTest } from "./cube/id-tests.ts";
import { Evaluator } from "./evaluator.ts";

/** A cube that a statement can name. */
export interface Cube {
  table: CubeTable;
  definitions: Definitions;
}

/** A distinct column of one mention of a cube. */
export interface IdColumn extends DistinctColumn {
  cube: CubeUse;
}

/** What one request read from a cube. */
export interface CubeRead extends ReadReport {
  cube: string;
}

/** Common table expressions multiply when they use each other, so the count is of uses, not of mentions. */
const MAX_SELECTS = 5000;
const MAX_DEPTH = 100;

/** What the parts of one statement share while it is planned and run. */
export class Planner {
  readonly context: Context;
  readonly cubes: Cube[];
  readonly evaluator: Evaluator;
  /** One for each time that a cube stands in a FROM. */
  readonly uses: CubeUse[] = [];
  /** The subqueries that can test a distinct column by bitmap algebra, by the name of their call. */
  readonly idTests = new Map<string, IdTest>();
  /** The group keys that are distinct columns, by the name of their slot. */
  readonly idSlots = new Map<string, IdColumn>();
  readonly reads: CubeRead[] = [];
  /** What a cube lacked, once a statement has been refused for it. */
  unmet?: Need;
  #slots = 0;
  #selects = 0;
  #depth = 0;

  constructor(context: Context, cubes: Cube[]) {
    this.context = context;
    this.cubes = cubes;
    this.evaluator = new Evaluator(context.text);
  }

  error(code: ErrorCode, message: string, location?: number): TriecubeError {
    return this.context.text.error(code, message, location);
  }

  /** A column with a name of its own, for a result that the plan makes. */
  slot(type: DataType, location?: number): Column {
    return column(`#${this.#slots++}`, type, location);
  }

  use(cube: Cube): CubeUse {
    const use = new CubeUse(this, cube, `${this.uses.length}:`);
    this.uses.push(use);
    return use;
  }

  /** The cube that a column is from, if any. */
  useOf({ name }: Column): CubeUse | undefined {
    return this.uses[Number.parseInt(name, 10)];
  }

  /** The distinct column that an expression is, if it is no dimension, so that bitmaps are all there is of it. */
  idColumnOf(expression: Expression): IdColumn | undefined {
    if (expression.kind !== "column") return undefined;
    const cube = this.useOf(expression);
    const distinct = cube?.distinctOf(expression);
    if (!cube || distinct?.scope !== "global") return this.idSlots.get(expression.name);
    return cube.overDimensions(expression) ? undefined : { cube, ...distinct };
  }

  /** Whether two expressions are distinct columns whose ids mean the same. */
  sharesIds(pair: Expression[]): boolean {
    const [a, b] = pair.map((expression) => this.idColumnOf(expression));
    return a !== undefined && b !== undefined && a.dictionary === b.dictionary;
  }

  /** The original name of a column, or a description of an expression, for messages. */
  describe(expression: Expression): string {
    const name = expression.kind === "column" ? this.useOf(expression)?.nameOf(expression) : undefined;
    return name === undefined ? "this expression" : JSON.stringify(name);
  }

  /** Plans one SELECT, within the limits on how many there are and how deep they lie. */
  nested<Result>(plan: () => Result): Result {
    if (++this.#selects > MAX_SELECTS) {
      throw this.error("LIMIT", `The statement unfolds into more than ${MAX_SELECTS} SELECTs. Split it into several.`);
    }
    if (++this.#depth > MAX_DEPTH) {
      throw this.error("LIMIT", `Queries read each other more than ${MAX_DEPTH} levels deep. Merge some of them.`);
    }
    const result = plan();
    this.#depth--;
    return result;
  }

  async read(table: CubeTable, request: AggregateRequest): Promise<AggregateResult> {
    const result = await table.aggregate(request);
    this.reads.push({ cube: table.schema.name, ...result.report });
    return result;
  }
}
