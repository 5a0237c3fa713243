// Evaluates an expression on a batch, a node at a time.
import { MemoryPool } from "../../runtime/memory-pool.ts";
import { isQuotient } from "../../values/type-names.ts";
import type { Value } from "../../values/types.ts";
import { vectorOf } from "../../vector/convert.ts";
import { flatten } from "../../vector/gather.ts";
import { type Batch, BatchTooLarge, constantVector, type Vector } from "../../vector/vector.ts";
import { type Arena, Workspace } from "../../vector/workspace.ts";
import { isRegexCall, loadRegexLibrary } from "../scalars/regex.ts";
import { ExpressionError } from "../sql-text.ts";
import { type Call, type Expression, nodeCount } from "../tree.ts";
import { FORMS } from "./choice.ts";
import { evaluateCoded, isQuickerByRow } from "./coded.ts";
import { implementationOf } from "./functions.ts";
import { asVector, type Operand, rowValues } from "./operand.ts";
import { roundsByRow } from "./rounding.ts";
import { Rows } from "./rows.ts";

/** Each node keeps some bytes for each row until the batch is done, so a huge expression takes fewer rows at a time. */
const MAX_NODE_VALUES = 2 ** 21;
const SEVERAL = Symbol();

type Columns = Batch["columns"];

const soleColumns = new WeakMap<Call, string | typeof SEVERAL | undefined>();

/** The name of the only column that an expression reads. */
function soleColumn(node: Expression): string | typeof SEVERAL | undefined {
  if (node.kind !== "call") return node.kind === "column" ? node.name : undefined;
  if (!soleColumns.has(node)) {
    const names = new Set(node.args.map(soleColumn).filter((name) => name !== undefined));
    soleColumns.set(node, names.size > 1 ? SEVERAL : [...names][0]);
  }
  return soleColumns.get(node);
}

function evaluateCall(call: Call, columns: Columns, rows: Rows, isArgument: boolean): Operand {
  // As a value, a quotient is only its nearest double, and the call above it needs the further digits.
  const name = isArgument && isQuotient(call.type) ? undefined : soleColumn(call);
  const column = typeof name === "string" ? columns.get(name) : undefined;
  if (column?.kind === "constant" && rows.length > 1 && !rows.skipped) {
    const one = { length: 1, columns: new Map([[name as string, { ...column, length: 1 }]]) };
    return constantVector(evaluateValues(call, one, rows.arena)[0], call.type, rows.length);
  }
  if (column?.kind === "coded") {
    if (isQuickerByRow(call, column, rows)) {
      return evaluateCall(call, new Map([[name as string, flatten(column, rows.arena)]]), rows, isArgument);
    }
    return evaluateCoded(call, column, rows, (values) => {
      const batch = { length: values.length, columns: new Map([[name as string, values]]) };
      return evaluateValues(call, batch, rows.arena);
    });
  }
  const form = FORMS.get(call.name);
  if (form) return form(call, rows, (arg, some) => evaluateNode(arg, columns, some));
  const args = call.args.map((arg) => evaluateNode(arg, columns, rows));
  return implementationOf(call.name)(args, rows, call);
}

function evaluateNode(node: Expression, columns: Columns, rows: Rows, isArgument = true): Operand {
  const { type } = node;
  if (node.kind === "constant") return constantVector(node.value, type, rows.length);
  if (node.kind === "column") {
    const vector = columns.get(node.name) as Vector;
    if (type.kind === "unknown") return constantVector(null, type, rows.length);
    return vector.type === type ? vector : { ...vector, type };
  }
  try {
    return evaluateCall(node, columns, rows, isArgument);
  } catch (error) {
    if (error instanceof ExpressionError) error.location ??= node.location;
    throw error;
  }
}

/**
 * An expression's value for each row. It fails with an `ExpressionError`, which has its place in the SQL, or asks for
 * fewer rows with `BatchTooLarge`.
 */
export function evaluate(expression: Expression, { length, columns }: Batch, arena: Arena): Vector {
  if (length === 0) return vectorOf([], expression.type, arena);
  if (length > 1 && expression.kind === "call" && nodeCount(expression) * length > MAX_NODE_VALUES) {
    throw new BatchTooLarge();
  }
  const rows = new Rows(arena, length);
  return asVector(evaluateNode(expression, columns, rows, false), rows);
}

/** Whether it can be evaluated on so many rows with no `BatchTooLarge`, given that its columns have no long text. */
export function isBounded(expression: Expression, rows: number): boolean {
  const mayGrow = (node: Expression): boolean =>
    node.kind === "call" &&
    (node.type.kind === "text" || node.type.kind === "array" || roundsByRow(node) || node.args.some(mayGrow));
  return nodeCount(expression) * rows <= MAX_NODE_VALUES && !mayGrow(expression);
}

export function evaluateValues(expression: Expression, batch: Batch, arena: Arena): Value[] {
  return rowValues(evaluate(expression, batch, arena), new Rows(arena, batch.length));
}

/** Runs short, synchronous work outside any query. */
export function withScratchArena<Result>(work: (arena: Arena) => Result): Result {
  const workspace = new Workspace(new MemoryPool(Number.POSITIVE_INFINITY));
  try {
    return work(workspace.arena());
  } finally {
    workspace.close();
  }
}

/** Loads the libraries that some expressions need. Parsing does so too, so this is for threads that get them bound. */
export async function loadFunctions(expressions: Expression[]): Promise<void> {
  const needsRegex = (node: Expression): boolean =>
    node.kind === "call" && (isRegexCall(node.name) || node.args.some(needsRegex));
  if (expressions.some(needsRegex)) await loadRegexLibrary();
}
