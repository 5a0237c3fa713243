// Three-valued logic, and the forms that choose among their arguments.

import { BOOLEAN, type Call, type Context, type Expression, isCall, isConstant, keyOf } from "../../tree.ts";
import { call } from "../call.ts";
import { coerce, unify } from "../coercion.ts";
import { memberOf } from "./comparison.ts";
import { junction } from "./junction.ts";
import { aliased, type Builder, expectCount } from "./signature.ts";

const conditions = (args: Expression[], context: Context): Expression[] =>
  args.map((arg) => coerce(arg, BOOLEAN, context));

/** The arguments are conditions and results in turn, and last the result for when none holds. */
function choice(args: Expression[], context: Context): Expression {
  const isResult = (i: number): boolean => i % 2 === 1 || i === args.length - 1;
  const branches = args.filter((_, i) => isResult(i));
  const results = unify(branches, "CASE", context);
  const tests = args.filter((_, i) => !isResult(i)).map((test) => coerce(test, BOOLEAN, context));
  if (tests.every(isConstant)) return results.at(tests.findIndex(({ value }) => value === true)) as Expression;
  const ordered = results.flatMap((result, i) => (i < tests.length ? [tests[i], result] : [result]));
  return call("case", results[0].type, ordered);
}

export const LOGIC: Record<string, Builder> = {
  and: (args, context) => junction("and", conditions(args, context)),
  or: (args, context) => junction("or", mergeEqualities(conditions(args, context), context)),
  not: (args, context, name) => {
    expectCount(name, args, 1);
    return call(name, BOOLEAN, conditions(args, context));
  },
  "is null": (args, _, name) => call(name, BOOLEAN, args),
  // The planner wraps in this what must be neither folded nor taken for an equal expression.
  opaque: (args, _, name) => ({ kind: "call", name, type: args[0].type, args }),
  case: choice,
  ...aliased("if", ["iff"], (args, context, name) => {
    expectCount(name, args, 3);
    return choice(args, context);
  }),
  ...aliased("coalesce", ["ifnull", "nvl"], (args, context, name) => {
    expectCount(name, args, 1, Infinity);
    const unified = unify(args, "COALESCE", context);
    if (unified.every(isConstant)) return unified.find(({ value }) => value !== null) ?? unified[0];
    return call(name, unified[0].type, unified);
  }),
};

/** Fewer equalities than this stay as they are written. */
const MANY = 8;

/** Turns long runs of `x = 1 or x = 2 or ...` into IN, which reads `x` once. */
function mergeEqualities(terms: Expression[], context: Context): Expression[] {
  if (terms.length < MANY) return terms;
  const runs: { key?: string; terms: Expression[] }[] = [];
  for (const term of terms) {
    const key = isCall(term, "=") && isConstant(term.args[1]) ? keyOf(term.args[0]) : undefined;
    if (key === undefined || runs.at(-1)?.key !== key) runs.push({ key, terms: [] });
    runs[runs.length - 1].terms.push(term);
  }
  return runs.flatMap((run) => {
    if (run.terms.length < MANY) return run.terms;
    const sides = (run.terms as Call[]).map(({ args }) => args);
    const values = sides.map(([, value]) => value);
    return memberOf(sides[0][0], values, context);
  });
}
