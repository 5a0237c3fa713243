import { type CubeSchema, type DistinctColumn, summedMeasures } from "../../cube/model/schema.ts";
import type { CubeTable } from "../../cube/scan/request.ts";
import type { TriecubeError } from "../../errors.ts";
import { cutOfGrain } from "../../expression/grain.ts";
import { makesLongText } from "../../expression/long-text.ts";
import { type Column, column, columnsOf, type Expression, rewrite } from "../../expression/tree.ts";
import type { AccessPath } from "./access-paths.ts";
import { queryType } from "./catalog.ts";
import type { Cube } from "./cube.ts";

/** These read a dictionary, which a cuboid's filters and keys cannot. */
const READS_DICTIONARY = new Set(["bitmap_to_array", "bitmap_contains"]);

function hasCall(expression: Expression, names: ReadonlySet<string>): boolean {
  return (
    expression.kind === "call" && (names.has(expression.name) || expression.args.some((one) => hasCall(one, names)))
  );
}

function placed(expression: Expression, location: number | undefined): Expression {
  if (expression.kind !== "call") return { ...expression, location };
  return { ...expression, location, args: expression.args.map((argument) => placed(argument, location)) };
}

/**
 * One mention of a cube in a FROM, and what its access path holds of an expression. In a query its columns end in
 * `@index`, which tells them from those of other mentions. A stored expression names them as the schema does.
 */
export class CubeReference {
  readonly index: number;
  readonly table: CubeTable;
  readonly schema: CubeSchema;
  readonly #cube: Cube;
  readonly #suffix: string;
  readonly #joinedSubqueries: ReadonlySet<string>;
  /** Why each of the paths before the current one could not answer. */
  readonly #refusals: (() => TriecubeError)[] = [];
  /** What the current path holds of each expression that was asked about. Several rules ask about the same. */
  readonly #overDimensions = new Map<Expression, Expression | undefined>();
  #hasGaps = false;

  constructor(cube: Cube, index: number, joinedSubqueries: ReadonlySet<string>) {
    this.#joinedSubqueries = joinedSubqueries;
    this.index = index;
    this.table = cube.table;
    this.schema = cube.table.schema;
    this.#cube = cube;
    this.#suffix = `@${index}`;
  }

  get path(): AccessPath {
    return this.#cube.paths[this.#refusals.length];
  }

  /** Changes whenever it gives up a way to read. */
  get attempts(): number {
    return this.#refusals.length + Number(this.#hasGaps);
  }

  /** Whether its rows seem to be all there, so that a path of cuboids can read them where that is quicker. */
  get mayReadRows(): boolean {
    return (
      !this.#hasGaps && this.schema.rows !== false && this.table.rows.source.segments.every(({ footer }) => footer)
    );
  }

  /** Learns from a refusal that came while the query ran. */
  noteRefusal(refusal: TriecubeError, ofRows: boolean): void {
    if (ofRows && !this.readsRows) this.#hasGaps = true;
    else this.abandonPath(() => refusal);
  }

  get readsRows(): boolean {
    return this.path.source === "rows";
  }

  forgetExpressions(): void {
    this.#overDimensions.clear();
  }

  /** Moves on to the next access path. After the last, it throws the refusal of the one that holds the most. */
  abandonPath(refusal: () => TriecubeError): void {
    const { paths } = this.#cube;
    this.forgetExpressions();
    if (this.#refusals.length + 1 < paths.length) return void this.#refusals.push(refusal);
    throw [...this.#refusals, refusal][paths.findLastIndex((path) => path.usesComputed)]();
  }

  column(name: string, location?: number): Column {
    return column(name + this.#suffix, queryType(this.schema, name), location);
  }

  owns({ name }: Column): boolean {
    return name.endsWith(this.#suffix);
  }

  nameOf({ name }: Column): string {
    return name.slice(0, -this.#suffix.length);
  }

  /** Whether an expression reads this cube's columns, and no others. */
  covers(expression: Expression): boolean {
    const columns = columnsOf(expression);
    return columns.length > 0 && columns.every((input) => this.owns(input));
  }

  /** Whether the model's row filter ensures a condition. */
  holdsForAllRows(condition: Expression): boolean {
    return this.schema.where !== null && this.#cube.definitions.holdsForAllRows(this.stored(condition));
  }

  /** An expression as a stored one over dimensions, if it is one. It may still cut the grain. */
  overDimensions(expression: Expression): Expression | undefined {
    if (!this.#overDimensions.has(expression))
      this.#overDimensions.set(expression, this.#findOverDimensions(expression));
    return this.#overDimensions.get(expression);
  }

  #findOverDimensions(expression: Expression): Expression | undefined {
    if (!this.covers(expression) || hasCall(expression, READS_DICTIONARY)) return undefined;
    // Cuboids hold their keys as strings, outside the memory budget, so long text is made from the cells instead.
    if (hasCall(expression, this.#joinedSubqueries) || (expression.type.kind === "text" && makesLongText(expression)))
      return undefined;
    const isOfDimensions = (one: Expression): boolean => columnsOf(one).every(({ name }) => this.#isDimension(name));
    const plain = this.stored(expression);
    if (this.schema.computed.length === 0) return isOfDimensions(plain) ? plain : undefined;
    // The columns that the query names come first, as a computed dimension may be newer than some days.
    const candidates = this.path.usesComputed ? [plain, this.#contracted(plain)] : [this.#expanded(plain)];
    return candidates.find(isOfDimensions);
  }

  /** Whether cuboids give an expression the value that the rows do. */
  isExactOnCuboids(expression: Expression): boolean {
    const [stored, { time }] = [this.overDimensions(expression), this.schema];
    return stored !== undefined && !(time && cutOfGrain(stored, time.column, time.grain));
  }

  /** The computed dimension that equals a call, unless the call's own columns are dimensions. */
  computedDimension(call: Expression): Expression | undefined {
    const name = this.#columnsFor(call).find((candidate) => this.#isDimension(candidate));
    return name === undefined ? undefined : this.overDimensions(call);
  }

  measureOf(expression: Expression): string | undefined {
    return this.#columnsFor(expression).find(
      (name) => summedMeasures(this.schema).includes(name) && !this.#isTime(name),
    );
  }

  distinctOf(expression: Expression): DistinctColumn | undefined {
    const names = this.#columnsFor(expression);
    return this.schema.distinct.find(({ column: name }) => names.includes(name) && !this.#isTime(name));
  }

  /** What a computed column computes, over this mention's columns. */
  definitionOf(own: Column): Expression | undefined {
    const definition = this.#cube.definitions.definitionOf(this.nameOf(own));
    if (!definition) return undefined;
    return rewrite(placed(definition, own.location), (node) =>
      node.kind === "column" ? this.column(node.name, own.location) : undefined,
    );
  }

  /** An expression with this mention's columns named as the schema does. */
  stored(expression: Expression): Expression {
    return rewrite(expression, (node) =>
      node.kind === "column" && this.owns(node) ? column(this.nameOf(node), node.type, node.location) : undefined,
    );
  }

  /** An expression over another mention of this cube. */
  movedTo(other: CubeReference, expression: Expression): Expression {
    return rewrite(expression, (node) =>
      node.kind === "column" && this.owns(node) ? other.column(this.nameOf(node), node.location) : undefined,
    );
  }

  #isTime(name: string): boolean {
    return name === this.schema.time?.column;
  }

  #isDimension(name: string): boolean {
    return this.path.dimensions.has(name);
  }

  /** The columns whose value an expression is. */
  #columnsFor(expression: Expression): string[] {
    if (expression.kind === "column") return this.owns(expression) ? [this.nameOf(expression)] : [];
    if (this.schema.computed.length === 0 || !this.path.usesComputed || !this.covers(expression)) return [];
    return this.#cube.definitions.columnsEqualTo(this.stored(expression));
  }

  /** Puts definitions in place of the computed columns that `kept` does not name. */
  #expanded(stored: Expression, kept: (name: string) => boolean = () => false): Expression {
    return rewrite(stored, (node) => {
      const definition = node.kind === "column" && !kept(node.name) && this.#cube.definitions.definitionOf(node.name);
      // Places in a definition are not places in the query.
      return definition ? placed(definition, node.location) : undefined;
    });
  }

  /** Puts computed dimensions in place of what they compute, and definitions in place of other computed columns. */
  #contracted(stored: Expression): Expression {
    const isDimension = (name: string): boolean => this.#isDimension(name);
    return rewrite(this.#expanded(stored, isDimension), (node) => {
      const name = node.kind === "call" ? this.#cube.definitions.columnsEqualTo(node).find(isDimension) : undefined;
      return name === undefined ? undefined : column(name, node.type, node.location);
    });
  }
}
