import type { RowExpression, Value } from "../values/types.ts";
import type { SqlText } from "./sql-text.ts";
import { type Call, columnsOf, type Expression } from "./tree.ts";

/** The rows to evaluate: `length` of them, at `indexes` into the inputs or else all. */
interface Rows {
  inputs: Value[][];
  length: number;
  indexes?: number[];
}

type Evaluator = (rows: Rows) => Value[];

/** Evaluates a column at a time. A failure on a value points at its place in `text`. */
export function compile(expression: Expression, text: SqlText): RowExpression {
  const columns = columnsOf(expression).map(({ name }) => name);
  const positions = new Map(columns.map((name, position) => [name, position]));

  function evaluatorOf(node: Expression, outerLocation: number | undefined): Evaluator {
    if (node.kind === "constant") return ({ length }) => new Array(length).fill(node.value);
    if (node.kind === "column") {
      const position = positions.get(node.name) as number;
      return ({ inputs, indexes }) => (indexes ? indexes.map((row) => inputs[position][row]) : inputs[position]);
    }
    const location = node.location ?? outerLocation;
    const args = node.args.map((arg) => evaluatorOf(arg, location));
    const { apply } = node;
    if (!apply) return choosing(node, args);
    return (rows) => {
      const values = args.map((arg) => arg(rows));
      try {
        return apply(values, rows.length);
      } catch (error) {
        if (!(error instanceof RangeError)) throw text.place(error, location);
        throw text.error("LIMIT", "This gives a value that is too large to hold.", location);
      }
    };
  }

  const evaluate = evaluatorOf(expression, undefined);
  return { type: expression.type, columns, evaluate: (inputs, length) => evaluate({ inputs, length }) };
}

/** The rows at some positions among `rows`. */
function narrow(rows: Rows, positions: number[]): Rows {
  if (positions.length === rows.length) return rows;
  const { inputs, indexes } = rows;
  return { inputs, length: positions.length, indexes: indexes ? positions.map((at) => indexes[at]) : positions };
}

function everyPosition(length: number): number[] {
  const positions = new Array<number>(length);
  for (let i = 0; i < length; i++) positions[i] = i;
  return positions;
}

/** The forms that evaluate each argument only on the rows that the earlier ones left open. */
function choosing({ name }: Call, args: Evaluator[]): Evaluator {
  if (name === "case") return (rows) => chooseBranches(args, rows);
  if (name === "coalesce") return (rows) => firstDecisive(args, rows, null, (value) => value !== null);
  const decisive = name === "or";
  return (rows) => firstDecisive(args, rows, !decisive, (value) => value === decisive);
}

/** For each row the first value that decides; failing that NULL if an argument was NULL, and else `neutral`. */
function firstDecisive(args: Evaluator[], rows: Rows, neutral: Value, decides: (value: Value) => boolean): Value[] {
  const result = new Array<Value>(rows.length).fill(neutral);
  let open = everyPosition(rows.length);
  for (let next = 0; next < args.length && open.length > 0; next++) {
    const values = args[next](narrow(rows, open));
    open = open.filter((position, i) => {
      if (values[i] !== neutral) result[position] = values[i];
      return !decides(values[i]);
    });
  }
  return result;
}

function chooseBranches(args: Evaluator[], rows: Rows): Value[] {
  const result = new Array<Value>(rows.length);
  const fill = (branch: Evaluator, positions: number[]): void => {
    if (positions.length === 0) return;
    const values = branch(narrow(rows, positions));
    for (let i = 0; i < positions.length; i++) result[positions[i]] = values[i];
  };
  let open = everyPosition(rows.length);
  for (let next = 0; next + 1 < args.length && open.length > 0; next += 2) {
    const holds = args[next](narrow(rows, open));
    const taken = open.filter((_, i) => holds[i] === true);
    fill(args[next + 1], taken);
    open = open.filter((_, i) => holds[i] !== true);
  }
  fill(args[args.length - 1], open);
  return result;
}
