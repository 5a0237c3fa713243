import { Binder } from "../../src/expression/bind/binder.ts";
import { compile } from "../../src/expression/compile.ts";
import { parseSql } from "../../src/expression/parse/parser.ts";
import { compileRowExpression } from "../../src/expression/row-expression.ts";
import { present } from "../../src/values/present.ts";

/** The value of an expression that reads no column, as users get it. */
export async function answer(sql, parameters = [], zone = "UTC") {
  const { statements, text } = await parseSql(`select ${sql}`);
  const node = statements[0].SelectStmt.targetList[0].ResTarget.val;
  const { type, evaluate } = compile(new Binder({ text, parameters, zone }, {}).bind(node), text);
  return present({ type, values: evaluate([], 1) })[0];
}

/** An expression's values over columns given as `{ name: [kind, values] }`. */
export async function answers(sql, table) {
  const columns = Object.entries(table).map(([name, [kind]]) => ({ name, type: { kind } }));
  const { type, columns: read, evaluate } = await compileRowExpression(sql, columns);
  const inputs = read.map((name) => table[name][1]);
  return present({ type, values: evaluate(inputs, Object.values(table)[0][1].length) });
}

export const failure = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`It gave ${value}.`)),
    (error) => error,
  );
