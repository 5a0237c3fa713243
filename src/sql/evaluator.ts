import { compile } from "../expression/compile.ts";
import type { SqlText } from "../expression/sql-text.ts";
import { type Apply, type Call, column, type Expression, keyOf, rewrite } from "../expression/tree.ts";
import type { DataType, RowExpression, Value } from "../values/types.ts";
import { type Frame, rowNumbers, takeRows } from "./rows/frame.ts";

type Fetch = (args: Value[][], length: number) => Promise<Value[]>;

/** Evaluates a statement's expressions, including the calls that must first read something. */
export class Evaluator {
  readonly #text: SqlText;
  readonly #loaders = new Map<string, () => Promise<void>>();
  readonly #fetchers = new Map<string, Fetch>();

  constructor(text: SqlText) {
    this.#text = text;
  }

  /** A call whose function is known once a subquery has run, which happens when the call is first needed. */
  afterLoading(type: DataType, args: Expression[], load: () => Promise<Apply>): Call {
    const name = `subquery ${this.#loaders.size}`;
    let loaded: Apply;
    this.#loaders.set(name, async () => {
      loaded ??= await load();
    });
    return { kind: "call", name, type, args, apply: (values, length) => loaded(values, length) };
  }

  /** A call that reads something for its arguments' values: a dictionary, or a correlated subquery. */
  fetching(type: DataType, args: Expression[], fetch: Fetch): Call {
    const name = `fetch ${this.#fetchers.size}`;
    this.#fetchers.set(name, fetch);
    return { kind: "call", name, type, args };
  }

  /** Whether an expression holds such a call, which a cube cannot evaluate. */
  fetches(expression: Expression): boolean {
    if (this.#fetchers.size === 0 || expression.kind !== "call") return false;
    return this.#fetchers.has(expression.name) || expression.args.some((argument) => this.fetches(argument));
  }

  async compile(expression: Expression): Promise<RowExpression> {
    if (this.#loaders.size > 0) await this.#load(expression);
    return compile(expression, this.#text);
  }

  /** An expression's value for each row. It takes from the frame whatever parts of it are there. */
  async values(frame: Frame, expression: Expression): Promise<Value[]> {
    const held = frame.columns.get(keyOf(expression));
    if (held) return held;
    const fetches: Call[] = [];
    const rest = rewrite(expression, (node) => {
      if (node.kind === "constant") return node;
      if (frame.columns.has(keyOf(node))) return column(keyOf(node), node.type);
      if (node.kind !== "call" || !this.#fetchers.has(node.name)) return undefined;
      fetches.push(node);
      return column(keyOf(node), node.type);
    });
    const fetched = new Map<string, Value[]>();
    for (const call of fetches) {
      const fetch = this.#fetchers.get(call.name) as Fetch;
      fetched.set(keyOf(call), await fetch(await this.all(frame, call.args), frame.length));
    }
    const compiled = await this.compile(rest);
    const inputs = compiled.columns.map((key) => frame.columns.get(key) ?? (fetched.get(key) as Value[]));
    return compiled.evaluate(inputs, frame.length);
  }

  async all(frame: Frame, expressions: Expression[]): Promise<Value[][]> {
    const columns: Value[][] = [];
    for (const expression of expressions) {
      columns.push(frame.columns.get(keyOf(expression)) ?? (await this.values(frame, expression)));
    }
    return columns;
  }

  /** The rows on which all conditions are true. Each sees only the rows that passed those before it. */
  async passing(frame: Frame, conditions: Expression[]): Promise<number[]> {
    let rows = rowNumbers(frame.length);
    for (const condition of conditions) {
      const truths = await this.values(rows.length === frame.length ? frame : takeRows(frame, rows), condition);
      rows = rows.filter((_, i) => truths[i] === true);
    }
    return rows;
  }

  async filter(frame: Frame, conditions: Expression[]): Promise<Frame> {
    if (conditions.length === 0) return frame;
    const rows = await this.passing(frame, conditions);
    return rows.length === frame.length ? frame : takeRows(frame, rows);
  }

  async #load(expression: Expression): Promise<void> {
    if (expression.kind !== "call") return;
    await this.#loaders.get(expression.name)?.();
    for (const argument of expression.args) if (argument.kind === "call") await this.#load(argument);
  }
}
