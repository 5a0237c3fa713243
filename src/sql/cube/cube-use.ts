import { type CubeSchema, type DistinctColumn, typeOf } from "../../cube/model/schema.ts";
import type { CubeTable } from "../../cube/scan/request.ts";
import type { TriecubeError } from "../../errors.ts";
import { cutOfGrain } from "../../expression/grain.ts";
import { type Column, column, columnsOf, type Expression, rewrite } from "../../expression/tree.ts";
import type { DataType } from "../../values/types.ts";
import type { Cube, Planner } from "../planner.ts";
import type { Definitions } from "./definitions.ts";

/** What a cube would have to hold to answer. Expressions name columns as the schema does. */
export interface Need {
  role: "dimension" | "measure" | "distinct" | "finer grain";
  expression: Expression;
  /** The condition of WHERE that raised the need, if one did. */
  filter?: Expression;
}

/** The type that a stored column has in a query. */
export function queryType(schema: CubeSchema, name: string): DataType {
  const type = typeOf(schema, name);
  return type.kind === "uint32" ? { kind: "integer" } : type;
}

/**
 * One mention of a cube, and what the cube holds of an expression. In a query its columns carry a prefix that tells
 * them from those of other mentions; a `held` expression names them as the schema does.
 */
export class CubeUse {
  readonly table: CubeTable;
  readonly schema: CubeSchema;
  /** The dimensions and derived columns that the plan reads. */
  readonly dimensionsRead = new Set<string>();
  /** The distinct columns whose values the plan lists or compares with constants. */
  readonly valuesRead = new Set<string>();
  /** False for a mention that was only looked at, to choose how to plan a subquery. */
  isRead = false;
  readonly #planner: Planner;
  readonly #definitions: Definitions;
  readonly #prefix: string;

  constructor(planner: Planner, { table, definitions }: Cube, prefix: string) {
    this.table = table;
    this.schema = table.schema;
    this.#planner = planner;
    this.#definitions = definitions;
    this.#prefix = prefix;
  }

  column(name: string): Column {
    return column(this.#prefix + name, queryType(this.schema, name));
  }

  owns({ name }: Column): boolean {
    return name.startsWith(this.#prefix);
  }

  nameOf({ name }: Column): string {
    return name.slice(this.#prefix.length);
  }

  /** Whether an expression reads this cube's columns, and no others. */
  covers(expression: Expression): boolean {
    const columns = columnsOf(expression);
    return columns.length > 0 && columns.every((input) => this.owns(input));
  }

  holdsForAllRows(condition: Expression): boolean {
    return this.schema.where !== null && this.#definitions.holdsForAllRows(this.#unprefixed(condition));
  }

  /** An expression as a held one over dimensions, if it is one. It may still cut the grain. */
  overDimensions(expression: Expression): Expression | undefined {
    if (!this.covers(expression) || this.#planner.evaluator.fetches(expression)) return undefined;
    const held = this.#contracted(this.#unprefixed(expression));
    return columnsOf(held).every(({ name }) => this.#isDimension(name)) ? held : undefined;
  }

  /** The computed dimension that equals a call. */
  computedDimension(call: Expression): Expression | undefined {
    const name = this.#columnsFor(call).find((candidate) => this.#isDimension(candidate));
    return name === undefined ? undefined : column(name, call.type, call.location);
  }

  measureOf(expression: Expression): string | undefined {
    return this.#columnsFor(expression).find((name) => this.schema.measures.includes(name) && !this.#isTime(name));
  }

  distinctOf(expression: Expression): DistinctColumn | undefined {
    const names = this.#columnsFor(expression);
    return this.schema.distinct.find(({ column: name }) => names.includes(name) && !this.#isTime(name));
  }

  /** Refuses a held expression whose value could change within one grain of the time column. */
  checkGrain(held: Expression, filter?: Expression): void {
    const { time } = this.schema;
    if (!time || typeOf(this.schema, time.column).kind !== "timestamp") return;
    const cut = cutOfGrain(held, time.column, time.grain);
    if (!cut) return;
    const finer = time.grain === "minute" ? "" : 'set a finer "grain" for the model\'s time, or ';
    throw this.#refuse(
      { role: "finer grain", expression: cut, filter },
      `${JSON.stringify(time.column)} is kept by ${time.grain}, and this expression can differ within one ${time.grain}. ` +
        `Use date_trunc('${time.grain}', ...) of it, or compare it by >= and < with the start of a whole ${time.grain}. ` +
        `Otherwise ${finer}add the expression to the model as a computed dimension, and build again.`,
      cut.location,
    );
  }

  /** Refuses to use ids as a set when each day numbers them anew. */
  checkGlobal({ column: name, scope }: DistinctColumn, location?: number): void {
    if (scope === "global") return;
    throw this.#planner.error(
      "UNANSWERABLE",
      `${JSON.stringify(name)} has local scope, so it can only be counted, by count(distinct ...) with filters and groups of dimensions. Give it global scope in the model, and build again.`,
      location,
    );
  }

  /** The error for a column or expression that the cube does not hold in a role. `purpose` completes "so it cannot". */
  lacks(role: Need["role"], expression: Expression, purpose: string, filter?: Expression): TriecubeError {
    const plain = this.#unprefixed(expression);
    const name = plain.kind === "column" ? plain.name : undefined;
    const ofLookup = this.schema.lookups.find((lookup) => name?.startsWith(`${lookup.name}.`));
    const list = role === "distinct" ? '"distinct"' : `"${role}s"`;
    const remedy =
      ofLookup && role === "dimension"
        ? `Add it to "derived" of the lookup ${JSON.stringify(ofLookup.name)}`
        : `Add it to ${name === undefined ? '"computed" and ' : ""}${list} in the model`;
    const held = role === "distinct" ? "a distinct column" : `a ${role}`;
    return this.#refuse(
      { role, expression, filter },
      `The cube ${JSON.stringify(this.schema.name)} does not hold ${this.#planner.describe(expression)} as ${held}, so it cannot ${purpose}. ${remedy}, and build again.`,
      expression.location,
    );
  }

  /** Records what the refusal that follows is for want of. */
  want({ role, expression, filter }: Need): void {
    this.#planner.unmet = {
      role,
      expression: this.#unprefixed(expression),
      filter: filter && this.#unprefixed(filter),
    };
  }

  #refuse(need: Need, message: string, location?: number): TriecubeError {
    this.want(need);
    return this.#planner.error("UNANSWERABLE", message, location);
  }

  #isTime(name: string): boolean {
    return name === this.schema.time?.column;
  }

  #isDimension(name: string): boolean {
    return this.schema.dimensions.includes(name) || this.schema.derived.some((derived) => derived.column === name);
  }

  /** The columns whose value an expression is. */
  #columnsFor(expression: Expression): string[] {
    if (expression.kind === "column") return this.owns(expression) ? [this.nameOf(expression)] : [];
    if (this.schema.computed.length === 0 || !this.covers(expression)) return [];
    return this.#definitions.columnsEqualTo(this.#unprefixed(expression));
  }

  #unprefixed(expression: Expression): Expression {
    return rewrite(expression, (node) =>
      node.kind === "column" && this.owns(node) ? column(this.nameOf(node), node.type, node.location) : undefined,
    );
  }

  /** Puts computed dimensions in place of what they compute, and definitions in place of other computed columns. */
  #contracted(expression: Expression): Expression {
    if (this.schema.computed.length === 0) return expression;
    return rewrite(expression, (node) => {
      if (node.kind === "column") {
        const definition = this.#isDimension(node.name) ? undefined : this.#definitions.definitionOf(node.name);
        // Places in a definition are not places in the query.
        return definition && this.#contracted(placed(definition, node.location));
      }
      const name = this.#definitions.columnsEqualTo(node).find((candidate) => this.#isDimension(candidate));
      return name === undefined ? undefined : column(name, node.type, node.location);
    });
  }
}

function placed(expression: Expression, location: number | undefined): Expression {
  if (expression.kind !== "call") return { ...expression, location };
  return { ...expression, location, args: expression.args.map((argument) => placed(argument, location)) };
}
