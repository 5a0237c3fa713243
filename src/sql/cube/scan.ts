import type { Bitmap } from "../../bitmap/bitmap.ts";
import type { Aggregate, AggregateResult } from "../../cube/scan/request.ts";
import { junction } from "../../expression/bind/functions/junction.ts";
import { type Column, columnsOf, conjuncts, type Expression, keyOf } from "../../expression/tree.ts";
import type { RowExpression, Value } from "../../values/types.ts";
import { isNull } from "../compose.ts";
import type { Planner } from "../planner.ts";
import { SETS, setsOf } from "../rows/bundles.ts";
import { checkRowCount, type Frame, type Step, takeRows } from "../rows/frame.ts";
import {
  type Bundles,
  type CellAggregate,
  type Demand,
  type Pushdown,
  type Source,
  usesValueOf,
  withoutNullTests,
} from "../sources/source.ts";
import { CellColumns, type IdUse } from "./cell-columns.ts";
import type { CubeUse } from "./cube-use.ts";
import { splitByTests, splitByValue } from "./id-rows.ts";

/** An aggregate for the cube, with held expressions as its filters. */
export interface PlannedAggregate {
  aggregate: Aggregate;
  filters?: Expression[];
}

/** The rows of a cube that meet some conditions. */
export class CubeScan implements Source {
  readonly raw = true;
  readonly cube: CubeUse;
  /** The conditions that read more than dimensions. The cube cannot apply them. */
  readonly residual: Expression[];
  readonly #pushed: { held: Expression; condition: Expression }[];
  readonly #planner: Planner;

  constructor(planner: Planner, cube: CubeUse, base?: CubeScan, residual = base?.residual ?? []) {
    this.cube = cube;
    this.residual = [...residual];
    this.#pushed = base ? [...base.#pushed] : [];
    this.#planner = planner;
  }

  owns(column: Column): boolean {
    return this.cube.owns(column);
  }

  cubes(): CubeUse[] {
    return [this.cube];
  }

  where(conditions: Expression[]): CubeScan {
    const scan = new CubeScan(this.#planner, this.cube, this);
    for (const condition of conditions.flatMap(conjuncts)) {
      if ((condition.kind === "constant" && condition.value) || this.cube.holdsForAllRows(condition)) continue;
      const held = this.cube.overDimensions(condition);
      if (held) scan.#pushed.push({ held, condition });
      else scan.residual.push(condition);
    }
    return scan;
  }

  withoutResidual(): CubeScan {
    return new CubeScan(this.#planner, this.cube, this, []);
  }

  /** Plans one request, which leaves out the residual conditions. The caller checks the grain of its own expressions. */
  request(keys: Expression[], aggregates: PlannedAggregate[]): () => Promise<AggregateResult> {
    const { cube } = this;
    cube.isRead = true;
    const filters = this.#pushed.map(({ held }) => held);
    const others = [...keys, ...aggregates.flatMap((aggregate) => aggregate.filters ?? [])];
    for (const { held, condition } of this.#pushed) cube.checkGrain(held, condition);
    for (const { name } of [...filters, ...others].flatMap(columnsOf)) cube.dimensionsRead.add(name);
    if (keys.length === 0) filters.push(...reachOf(aggregates));
    return async () => {
      // The cube does the work of a filter once if its aggregates share the object.
      const compiled = new Map<string, RowExpression>();
      for (const held of [...filters, ...others]) {
        if (!compiled.has(keyOf(held))) compiled.set(keyOf(held), await this.#planner.evaluator.compile(held));
      }
      const compiledOf = (list: Expression[]): RowExpression[] =>
        list.map((held) => compiled.get(keyOf(held)) as RowExpression);
      return this.#planner.read(cube.table, {
        filters: compiledOf(filters),
        keys: compiledOf(keys),
        aggregates: aggregates.map(({ aggregate, filters = [] }) => ({ ...aggregate, filters: compiledOf(filters) })),
      });
    };
  }

  plan(demand: Demand): Step {
    const { expressions, pushdown, cells } = demand;
    const columns = this.#columnsFor(expressions, pushdown);
    return this.#planRows(columns, cells?.cube === this.cube ? cells.aggregates : undefined, demand);
  }

  bundle(demand: Demand, id?: Column): Bundles | undefined {
    const { expressions, copies, pushdown } = demand;
    const distinct = id && this.owns(id) && this.#planner.idColumnOf(id);
    if (!distinct || copies > 1 || usesValueOf(expressions, id)) return undefined;
    const others = expressions.map((expression) => withoutNullTests(expression, id));
    const columns = this.#columnsFor(others, pushdown);
    columns.add(isNull(id), "parts");
    const step = this.#planRows(columns, [{ slot: SETS, aggregate: { kind: "ids", column: distinct.column } }], demand);
    return {
      members: [id],
      async step() {
        const frame = await step();
        const present = setsOf(frame).map((set) => (set === null ? null : true));
        return { length: frame.length, columns: new Map(frame.columns).set(keyOf(id), present) };
      },
    };
  }

  #columnsFor(expressions: Expression[], pushdown: Pushdown): CellColumns {
    const columns = new CellColumns(this.#planner, this.cube);
    for (const condition of this.residual) columns.add(condition, "parts", condition);
    for (const expression of expressions) columns.add(expression, pushdown);
    return columns;
  }

  #planRows(
    { keys, id, calls }: CellColumns,
    aggregates: CellAggregate[] | undefined,
    { copies, pushdown }: Demand,
  ): Step {
    const step = id
      ? this.#planIdRows(keys, id, aggregates ?? [], copies)
      : this.#planCells(keys, aggregates ?? [], aggregates ? 1 : copies);
    return async () => {
      const frame = await this.#planner.evaluator.filter(await step(), this.residual);
      if (pushdown === "columns") for (const key of calls) frame.columns.delete(key);
      return frame;
    };
  }

  /** Each cell, repeated for each of its rows up to `copies` times. */
  #planCells(keys: Map<string, Expression>, aggregates: CellAggregate[], copies: number): Step {
    // Without keys, a cube gives a cell even for no rows.
    const counted = copies > 1 || keys.size === 0;
    const rows: PlannedAggregate[] = counted ? [{ aggregate: { kind: "rows" } }] : [];
    const request = this.request([...keys.values()], [...aggregates, ...rows]);
    return async () => {
      const result = await request();
      const frame = frameOfKeys(keys, result);
      for (const [i, { slot }] of aggregates.entries()) frame.columns.set(keyOf(slot), result.aggregates[i]);
      return counted ? repeatRows(frame, result.aggregates[aggregates.length] as number[], copies) : frame;
    };
  }

  #planIdRows(keys: Map<string, Expression>, id: IdUse, aggregates: CellAggregate[], copies: number): Step {
    const { column } = id.distinct;
    if (copies > 1 || aggregates.some(({ aggregate }) => aggregate.kind !== "ids" || aggregate.column !== column)) {
      const purpose =
        "tell which rows have which of its values: where a query filters or groups by a distinct column, it can count and list that column's different values, but not rows, measures or other distinct columns";
      throw this.cube.lacks("dimension", id.expression, purpose, id.filter);
    }
    const compared = [...id.tests.values()].some(({ call }) => call.args.length > 1);
    if (id.listed || compared) this.cube.valuesRead.add(column);
    const request = this.request(
      [...keys.values()],
      [{ aggregate: { kind: "ids", column } }, { aggregate: { kind: "nullId", column } }],
    );
    const ofTestsAlone = this.residual.filter((condition) => readsOnly(condition, id.tests));
    return async () => {
      const result = await request();
      const [ids, hasNull] = result.aggregates as [Bitmap[], boolean[]];
      const cells = { frame: frameOfKeys(keys, result), ids, hasNull };
      const rows = id.listed
        ? await splitByValue(this.cube, column, id.listed, cells)
        : await splitByTests(this.#planner.evaluator, cells, [...id.tests.values()], ofTestsAlone);
      for (const { slot } of aggregates) rows.frame.columns.set(keyOf(slot), rows.ids as Value[]);
      return rows.frame;
    };
  }
}

/** A condition for the rows that any aggregate reads, if all filter by one column. It spares reading other days. */
function reachOf(aggregates: PlannedAggregate[]): Expression[] {
  const firsts = aggregates.flatMap(({ filters }) => filters?.[0] ?? []);
  if (firsts.length < aggregates.length) return [];
  const reach = junction("or", firsts);
  return columnsOf(reach).length === 1 ? [reach] : [];
}

function frameOfKeys(keys: Map<string, Expression>, result: AggregateResult): Frame {
  return { length: result.groups, columns: new Map([...keys.keys()].map((key, i) => [key, result.keys[i]])) };
}

/** Whether an expression can be evaluated from the parts with these keys. */
function readsOnly(expression: Expression, parts: Map<string, unknown>): boolean {
  if (expression.kind !== "call") return expression.kind === "constant";
  return parts.has(keyOf(expression)) || expression.args.every((argument) => readsOnly(argument, parts));
}

function repeatRows(frame: Frame, counts: number[], copies: number): Frame {
  checkRowCount(counts.reduce((rows, count) => rows + Math.min(count, copies), 0));
  const rows: number[] = [];
  for (let cell = 0; cell < frame.length; cell++) {
    for (let left = Math.min(counts[cell], copies); left > 0; left--) rows.push(cell);
  }
  return takeRows(frame, rows);
}
