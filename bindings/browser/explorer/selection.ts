import { expanded } from "../../../src/cube/model/model.ts";
import type { AnalysisOptions, ResultValue } from "../../../src/database/index.ts";
import { quoteName } from "../../../src/values/names.ts";
import { engine } from "./client.ts";
import type { Cube } from "./engine.ts";

export const labelOf = (value: ResultValue): string =>
  value === null ? "(none)" : value === "" ? "(empty)" : String(value);

/** A condition on one dimension. The value travels in `params`, never in the SQL. */
export function equals(dimension: string, value: ResultValue, params: unknown[]): string {
  return `${quoteName(dimension)} ${value === null ? "is null" : `= $${params.push(value)}`}`;
}

/** What the user is looking at: a cube, the column that is counted, some days and some values. */
export class Selection {
  readonly cube: Cube;
  readonly time: string | undefined;
  readonly dimensions: string[];
  readonly distinct: string[];
  /** Rows are counted in a cube with no distinct column. */
  column: string | undefined;
  from = "";
  to = "";
  readonly filters = new Map<string, ResultValue[]>();
  onChange = (): void => {};

  constructor(cube: Cube) {
    const { time, dimensions = [], distinct = [], lookups = [] } = cube.model;
    this.cube = cube;
    this.time = time ? expanded(time).column : undefined;
    this.dimensions = [
      ...dimensions,
      ...lookups.flatMap(({ name, derived = [] }) => derived.map((column) => `${name}.${column}`)),
    ];
    this.distinct = distinct.map((entry) => expanded(entry).column);
    this.column = this.distinct.find((name) => /user|customer/i.test(name)) ?? this.distinct[0];
  }

  /** The SQL of what is counted. */
  get count(): string {
    return this.column === undefined ? "count(*)" : `count(distinct ${quoteName(this.column)})`;
  }

  /** What is counted, in words. */
  get unit(): string {
    return this.column === undefined ? "Rows" : `Distinct ${this.column}`;
  }

  toggle(dimension: string, value: ResultValue): void {
    const values = this.filters.get(dimension) ?? [];
    const next = values.includes(value) ? values.filter((other) => other !== value) : [...values, value];
    if (next.length) this.filters.set(dimension, next);
    else this.filters.delete(dimension);
    this.onChange();
  }

  #conditions(params: unknown[], except?: string): string[] {
    return [...this.filters]
      .filter(([dimension]) => dimension !== except)
      .map(([dimension, values]) => `(${values.map((value) => equals(dimension, value, params)).join(" or ")})`);
  }

  /** Runs `select ... from cube where <the selection> ...rest`, without the filter on the dimension `except`. */
  rows(columns: string, rest = "", except?: string): Promise<ResultValue[][]> {
    const params: unknown[] = [];
    const conditions = ["true", ...this.#conditions(params, except)];
    for (const [operator, day] of [
      [">=", this.from],
      ["<=", this.to],
    ]) {
      if (day && this.time) conditions.push(`${quoteName(this.time)}::date ${operator} $${params.push(day)}`);
    }
    return engine.rows(
      this.cube.place,
      `select ${columns} from ${quoteName(this.cube.name)} where ${conditions.join(" and ")} ${rest}`,
      params,
    );
  }

  /** A dimension's values with the highest counts, whatever its own filter. */
  topValues(dimension: string, limit: number): Promise<ResultValue[][]> {
    return this.rows(
      `${quoteName(dimension)}, ${this.count}`,
      `group by 1 order by 2 desc, 1 limit ${limit}`,
      dimension,
    );
  }

  /** The selection as the options of an analysis, whose own conditions have filled `params` so far. */
  analysisOptions(params: unknown[] = []): AnalysisOptions {
    const where = this.#conditions(params).join(" and ") || undefined;
    return {
      cube: this.cube.name,
      column: this.column,
      where,
      params,
      from: this.from || undefined,
      to: this.to || undefined,
    };
  }
}

/** A part of the page that follows the selection. */
export interface View {
  element: HTMLElement;
  refresh(): void;
}
