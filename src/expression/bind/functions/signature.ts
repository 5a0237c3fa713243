import { typeName } from "../../../values/type-names.ts";
import type { DataType } from "../../../values/types.ts";
import { ExpressionError, faultOf } from "../../sql-text.ts";
import { type Context, type Expression, isConstant } from "../../tree.ts";
import { call } from "../call.ts";
import { coerce } from "../coercion.ts";

/** Checks and converts the arguments of the function called `name`, and makes its node. */
export type Builder = (args: Expression[], context: Context, name: string) => Expression;

export function expectCount(name: string, args: Expression[], least: number, most = least): void {
  if (args.length >= least && args.length <= most) return;
  const range = most === least ? `${least}` : `${least} ${most === Infinity ? "or more" : `to ${most}`}`;
  throw new ExpressionError(`${name} takes ${range} argument${most === 1 ? "" : "s"}, but was given ${args.length}.`);
}

export function wrongTypes(name: string, args: Expression[]): ExpressionError {
  const types = args.map(({ type }) => typeName(type)).join(" and ");
  return faultOf("type mismatch", `${name} does not apply to ${types}. Add a cast.`);
}

/** An argument that must be known while the query is planned. */
export function constantText(name: string, arg: Expression, example: string): string {
  if (isConstant(arg) && arg.placeholder) return example;
  if (isConstant(arg) && typeof arg.value === "string") return arg.value;
  throw new ExpressionError(`${name} needs a quoted constant here, such as '${example}'.`, "INVALID_SQL", arg.location);
}

/** A function of fixed types. Parameters after the first `required` may be left out. */
export function typed(parameters: DataType[], result: DataType, required = parameters.length): Builder {
  return (args, context, name) => {
    expectCount(name, args, required, parameters.length);
    const converted = args.map((arg, i) => coerce(arg, parameters[i], context));
    return call(name, result, converted);
  };
}

/** Other names for a function. All make the same node, so that GROUP BY sees them as one. */
export function aliased(name: string, aliases: string[], build: Builder): Record<string, Builder> {
  return Object.fromEntries([name, ...aliases].map((each) => [each, (args, context) => build(args, context, name)]));
}
