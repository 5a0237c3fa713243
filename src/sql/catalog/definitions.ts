import { type CubeSchema, typeOf } from "../../cube/model/schema.ts";
import { bindRowExpression } from "../../expression/row-expression.ts";
import { conjuncts, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import { scaleOf } from "../../values/decimal.ts";

/** With the operands of each sum and product in one order, so that `a * b` is found as `b * a`. Not for evaluating. */
function commuted(expression: Expression): Expression {
  if (expression.kind !== "call") return expression;
  const args = expression.args.map(commuted);
  const commutes = (expression.name === "+" || expression.name === "*") && args.length === 2;
  return { ...expression, args: commutes && keyOf(args[0]) > keyOf(args[1]) ? args.reverse() : args };
}

/** The SQL in a cube's model, bound, with computed columns replaced by what they compute. */
export class Definitions {
  readonly #computed = new Map<string, Expression>();
  readonly #columnsByKey = new Map<string, string[]>();
  readonly #rowFilter = new Set<string>();

  static of(schema: CubeSchema): Promise<Definitions> {
    return new Definitions().#bind(schema);
  }

  async #bind(schema: CubeSchema): Promise<Definitions> {
    const zone = schema.time?.zone;
    for (const { column, sql } of schema.computed) {
      const expression = this.#expanded(await bindRowExpression(sql, schema.columns, { zone }));
      const stored = typeOf(schema, column);
      // A column stored as another type may have been rounded, so it is not its expression.
      if (stored.kind !== expression.type.kind || scaleOf(stored) !== scaleOf(expression.type)) continue;
      this.#computed.set(column, expression);
      this.#columnsByKey.set(this.#keyOf(expression), [...this.columnsEqualTo(expression), column]);
    }
    if (schema.where !== null) {
      const filter = await bindRowExpression(schema.where, schema.columns, { zone, condition: true });
      for (const condition of conjuncts(this.#expanded(filter))) this.#rowFilter.add(keyOf(condition));
    }
    return this;
  }

  /** What a computed column computes. */
  definitionOf(column: string): Expression | undefined {
    return this.#computed.get(column);
  }

  /** The computed columns that hold an expression's value. */
  columnsEqualTo(expression: Expression): string[] {
    return this.#columnsByKey.size === 0 ? [] : (this.#columnsByKey.get(this.#keyOf(expression)) ?? []);
  }

  /** Whether a condition is part of the model's row filter, so that every row of the cube meets it. */
  holdsForAllRows(condition: Expression): boolean {
    return this.#rowFilter.size > 0 && this.#rowFilter.has(keyOf(this.#expanded(condition)));
  }

  #keyOf(expression: Expression): string {
    return keyOf(commuted(this.#expanded(expression)));
  }

  #expanded(expression: Expression): Expression {
    return rewrite(expression, (node) => (node.kind === "column" ? this.#computed.get(node.name) : undefined));
  }
}
