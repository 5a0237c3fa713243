// What the SQL of every analysis is made of: whom it counts, which rows it reads and how it breaks them down.
import { type CubeSchema, type TimeColumn, typeOf } from "../cube/model/schema.ts";
import type { CubeTable } from "../cube/scan/request.ts";
import { TriecubeError } from "../errors.ts";
import { parseExpression } from "../expression/row-expression.ts";
import { type Catalog, runQuery } from "../sql/index.ts";
import { foldName, quoteName } from "../values/names.ts";
import { countedColumn } from "./counted-column.ts";
import { ExpressionIds, type MemberIds, StoredIds, type ValueRows } from "./member-ids.ts";
import type { AnalysisOptions } from "./options.ts";

/** The cube to analyse, among those that its conditions' subqueries may read. */
export interface Subject {
  table: CubeTable;
  catalog: Catalog;
}

export type Condition = string | undefined;

/** A column or an expression that the user gave. */
export interface Term {
  name: string;
  sql: string;
}

/** On lines of its own, so that an error shows just that text, and a comment in it ends. */
export const bracketed = (sql: string): string => `(\n${sql}\n)`;

export function conjunction(conditions: Condition[]): string {
  return conditions.flatMap((sql) => (sql === undefined ? [] : bracketed(sql))).join(" and ");
}

/** What a cube says to a query that needs rows which it does not have. */
export const isUnanswerable = (error: unknown): boolean =>
  error instanceof TriecubeError && error.code === "UNANSWERABLE";

/** One run of an analysis. */
export class Inquiry {
  readonly schema: CubeSchema;
  readonly counted: Term;
  readonly by: Term[];
  readonly ids: MemberIds;
  /** The statements that were answered so far. */
  readonly statements: string[] = [];
  readonly #catalog: Catalog;
  readonly #options: AnalysisOptions;

  private constructor({ table, catalog }: Subject, options: AnalysisOptions) {
    this.schema = table.schema;
    this.#catalog = catalog;
    this.#options = options;
    this.counted = this.#termOf(options.column ?? this.#defaultColumn());
    this.by = [options.by ?? []].flat().map((text) => this.#termOf(text));
    const { name } = this.counted;
    const isStored = this.schema.distinct.some(({ column, scope }) => column === name && scope === "global");
    this.ids = isStored ? new StoredIds(table, name, typeOf(this.schema, name)) : new ExpressionIds();
  }

  /** `conditions` are the analysis's own. Each piece must be a whole expression, so that none can reach into the statement. */
  static async start(subject: Subject, options: AnalysisOptions, conditions: Condition[] = []): Promise<Inquiry> {
    const inquiry = new Inquiry(subject, options);
    const expressions = [inquiry.counted, ...inquiry.by].filter(({ name, sql }) => sql !== quoteName(name));
    for (const sql of [options.where, ...expressions.map(({ name }) => name), ...conditions]) {
      if (sql !== undefined) await parseExpression(sql);
    }
    return inquiry;
  }

  #defaultColumn(): string {
    const column = countedColumn(this.schema);
    if (column !== undefined) return column;
    const message = `The cube ${JSON.stringify(this.schema.name)} has no id to count. Give a column as column (--column).`;
    throw new TriecubeError("UNANSWERABLE", message);
  }

  #termOf(text: string): Term {
    const name = this.schema.columns.find((each) => foldName(each.name) === foldName(text))?.name;
    return name === undefined ? { name: text, sql: bracketed(text) } : { name, sql: quoteName(name) };
  }

  get time(): TimeColumn & { sql: string; isDate: boolean } {
    const { name, time } = this.schema;
    if (time) return { ...time, sql: quoteName(time.column), isDate: typeOf(this.schema, time.column).kind === "date" };
    const message = `The cube ${JSON.stringify(name)} has no time column, which this takes. Name one in its model.`;
    throw new TriecubeError("UNANSWERABLE", message);
  }

  /** The condition that a row's day compares so with `day`, if one is given. */
  dayIs(operator: string, day: string | undefined): Condition {
    return day && `${this.time.sql}::date ${operator} '${day}'`;
  }

  /** FROM and WHERE for the chosen rows that meet `conditions`. With `history`, rows before `from` are among them. */
  rows(conditions: Condition[], history = false): string {
    const { where, from, to } = this.#options;
    const all = conjunction([where, history ? undefined : this.dayIs(">=", from), this.dayIs("<=", to), ...conditions]);
    return `from ${quoteName(this.schema.name)}${all && `\nwhere ${all}`}`;
  }

  /** The breakdown's values in each group's earliest row that meets a condition. The least values settle a tie. */
  firstKeys(condition?: string): string[] {
    const order = [this.time.sql, ...this.by.map(({ sql }) => sql)].join(", ");
    const filter = condition === undefined ? "" : ` filter (where ${bracketed(condition)})`;
    return this.by.map(({ sql }) => `first(${sql} order by ${order})${filter}`);
  }

  /** Selects `keys` and then `aggregates`, grouped and ordered by the keys. Each row is a list of values. */
  async grouped(keys: string[], aggregates: string[], rows: string): Promise<ValueRows> {
    const ordinals = keys.map((_, i) => i + 1).join(", ");
    const outputs = [...keys, ...aggregates].map((sql, i) => `${sql} as column_${i + 1}`);
    const statement = `select ${outputs.join(",\n")}\n${rows}${ordinals && `\ngroup by ${ordinals} order by ${ordinals}`}`;
    const { params, signal } = this.#options;
    const result = await runQuery(this.#catalog, statement, params, { signal });
    this.statements.push(statement);
    return { types: result.columns.map(({ type }) => type), rows: result.rows.map((row) => Object.values(row)) };
  }
}
