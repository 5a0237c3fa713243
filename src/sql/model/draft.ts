import type { Model } from "../../cube/model/model.ts";
import type { CubeSchema, Grain } from "../../cube/model/schema.ts";
import { TriecubeError } from "../../errors.ts";
import { cutOfGrain } from "../../expression/grain.ts";
import { bindRowExpression, type NamedColumn } from "../../expression/row-expression.ts";
import { columnsOf, type Expression, keyOf } from "../../expression/tree.ts";
import { scaleOf } from "../../values/decimal.ts";
import { foldName } from "../../values/names.ts";
import { isTemporal, MAX_STORED_DIGITS } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import type { Need } from "../cube/cube-use.ts";
import { widens } from "../select/split-aggregate.ts";
import { nameOfSql, printExpression } from "./print.ts";

const GRAINS: Grain[] = ["day", "hour", "minute"];
const SHARED_DICTIONARY = "ids";
/** A stored decimal has 18 digits, and this leaves ten of them before the point. */
const MAX_SCALE = 8;
/** The query is planned and the model's SQL parsed again for each piece added. Past these, dimensions do the work. */
const MAX_PIECES = 32;
const MAX_PIECE_LENGTH = 2000;
const NEVER_FAIL = new Set([
  ..."+ - * = <> < <= > >= || and or not in like ilike case coalesce nullif greatest least".split(" "),
  ..."abs round upper lower concat length left right date_trunc extract".split(" "),
  "is null",
  "is distinct from",
]);

/** A model that starts empty and grows by what a query needs. */
export class Draft {
  readonly dimensions = new Set<string>();
  readonly distinct = new Set<string>();
  readonly #measures = new Set<string>();
  /** Text columns that the query sums. They stay measures, as only that has them read as numbers. */
  readonly #summedText = new Set<string>();
  readonly #computed: (NamedColumn & { sql: string })[] = [];
  readonly #where = new Set<string>();
  readonly #name: string;
  readonly #inputs: NamedColumn[];
  /** Whether all distinct columns have one dictionary, so that their bitmaps can be combined. */
  sharesIds = false;
  #time: { column: string; grain: Grain } | null = null;

  constructor(name: string, inputs: NamedColumn[]) {
    this.#name = name;
    this.#inputs = inputs.map((input) => ({ ...input }));
  }

  /** With `counted`, the schema in which that column is a distinct one of text and no dimension. */
  schema(counted?: string): CubeSchema {
    const columns = [...this.#inputs, ...this.#computed].map(({ name, type }) => ({
      name,
      type: name === counted ? ({ kind: "text" } as const) : type,
      declared: false,
    }));
    return {
      name: this.#name,
      columns,
      time: this.#time && { ...this.#time, zone: "UTC" },
      dimensions: [...this.dimensions].filter((name) => name !== counted),
      derived: [],
      distinct: [...new Set([...this.distinct, ...(counted === undefined ? [] : [counted])])].map((column) => ({
        column,
        dictionary: this.sharesIds ? SHARED_DICTIONARY : column,
        scope: "global",
      })),
      measures: [...this.#measures],
      computed: this.#computed.map(({ name, sql }) => ({ column: name, sql })),
      where: this.#where.size > 0 ? [...this.#where].join(" and ") : null,
      lookups: [],
      groups: [],
      cuboids: [],
    };
  }

  model(): Model {
    const { name, columns, where, computed, measures } = this.schema();
    // A distinct column is text unless its type is stated, which would change what a dimension or measure of it means.
    const typed = columns.filter(
      (column) =>
        this.distinct.has(column.name) && (this.dimensions.has(column.name) || measures.includes(column.name)),
    );
    return {
      name,
      time: this.#time,
      dimensions: [...this.dimensions].filter((dimension) => dimension !== this.#time?.column),
      distinct: [...this.distinct].map((column) =>
        this.sharesIds ? { column, dictionary: SHARED_DICTIONARY } : column,
      ),
      measures,
      computed: Object.fromEntries(computed.map(({ column, sql }) => [column, sql])),
      where,
      types: Object.fromEntries(typed.map((column) => [column.name, storedTypeName(column.type)])),
    };
  }

  /** Grows by a need. A condition of WHERE becomes the row filter if `filtersAll`: if no other rows are read. */
  async meet({ role, expression, filter }: Need, filtersAll: boolean): Promise<void> {
    const condition = filter && filtersAll ? await this.#sqlOf(filter) : undefined;
    if (condition !== undefined && !this.#where.has(condition)) this.#where.add(condition);
    else if (role === "finer grain") this.#refineGrain(expression);
    else {
      const list = role === "measure" ? this.#measures : this.distinct;
      const column = role === "dimension" ? undefined : await this.#columnFor(expression, role);
      if (column !== undefined && !list.has(column)) list.add(column);
      else for (const { name } of columnsOf(expression)) this.addDimension(name);
    }
  }

  /** A dimension answers for a measure or a distinct column too. One that is still needed will be asked for again. */
  addDimension(name: string): void {
    if (this.dimensions.has(name)) return;
    this.dimensions.add(name);
    this.distinct.delete(name);
    if (!this.#summedText.has(name)) this.#measures.delete(name);
    const isTimestamp = this.#inputs.some((input) => input.name === name && input.type.kind === "timestamp");
    if (isTimestamp) this.#time ??= { column: name, grain: "day" };
  }

  /** Past minutes, the timestamp stays as it is, as a plain dimension. */
  #refineGrain(cut: Expression): void {
    if (!this.#time) return;
    const { column } = this.#time;
    const grain = GRAINS.slice(GRAINS.indexOf(this.#time.grain) + 1).find((finer) => !cutOfGrain(cut, column, finer));
    this.#time = grain ? { column, grain } : null;
  }

  /** The column that holds an expression in a role, which is a new computed one unless it is a column already. */
  async #columnFor(expression: Expression, role: "measure" | "distinct"): Promise<string | undefined> {
    const { type } = expression;
    const input = this.#inputs.find(({ name }) => expression.kind === "column" && name === expression.name);
    if (input && role === "measure" && type.kind === "text") {
      input.type = { kind: "double" };
      this.#summedText.add(input.name);
    }
    // Ids are compared as text, under which 2.5 and 2.50 would differ.
    const fits =
      role === "measure" || type.kind === "text" || (type.kind === "integer" && expression.kind === "column");
    if (expression.kind === "column") return fits || this.dimensions.has(expression.name) ? expression.name : undefined;
    const sql = fits ? await this.#sqlOf(expression) : undefined;
    if (sql === undefined) return undefined;
    const name = nameOfSql(sql);
    const known = [...this.#inputs, ...this.#computed].find((column) => foldName(column.name) === foldName(name));
    if (known) return "sql" in known && known.sql === sql ? name : undefined;
    this.#computed.push({ name, type: type as ColumnType, sql });
    return name;
  }

  /** SQL that a model can hold and that means exactly this expression, if there is any. */
  async #sqlOf(expression: Expression): Promise<string | undefined> {
    if (this.#where.size + this.#computed.length >= MAX_PIECES || !isSafe(expression)) return undefined;
    const sql = printExpression(expression);
    if (sql.length > MAX_PIECE_LENGTH) return undefined;
    try {
      return keyOf(await bindRowExpression(sql, this.#inputs)) === keyOf(expression) ? sql : undefined;
    } catch (error) {
      if (error instanceof TriecubeError) return undefined;
      throw error;
    }
  }
}

/** Whether it can be evaluated on every row of the file, including those on which the query would not evaluate it. */
function isSafe(expression: Expression): boolean {
  if (expression.kind === "constant") return true;
  if (expression.kind === "column") return expression.type.kind !== "unknown";
  const { name, type, args } = expression;
  const divides = (name === "/" || name === "%") && args[1].kind === "constant" && args[1].value !== 0;
  const converts = name === "cast" && (widens(args[0].type, type) || isTemporal(args[0].type));
  return (NEVER_FAIL.has(name) || divides || converts) && scaleOf(type) <= MAX_SCALE && args.every(isSafe);
}

function storedTypeName(type: ColumnType): string {
  return type.kind === "decimal"
    ? `decimal(${MAX_STORED_DIGITS},${type.scale})`
    : type.kind === "unknown"
      ? "text"
      : type.kind;
}
