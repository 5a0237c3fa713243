// Expressions as SQL, for people who read a plan.
import type { Call, Expression } from "../../expression/tree.ts";
import { formatValue } from "../../values/present.ts";
import { typeName } from "../../values/type-names.ts";
import type { DataType, Value } from "../../values/types.ts";

const INFIX = new Set([..."+ - * / // % = <> < <= > >= || and or like ilike".split(" "), "is distinct from"]);
const MAX_ITEMS = 8;
const MAX_LENGTH = 400;

function printValue(value: Value, type: DataType): string {
  if (value === null) return "null";
  if (type.kind === "bitmap") return "bitmap";
  if (type.kind === "array") {
    const items = value as Value[];
    const more = items.length > MAX_ITEMS ? [`... ${items.length} in all`] : [];
    return `(${[...items.slice(0, MAX_ITEMS).map((item) => printValue(item, type.element)), ...more].join(", ")})`;
  }
  const text = formatValue(value, type);
  return ["integer", "decimal", "double", "boolean"].includes(type.kind) ? text : `'${text.replaceAll("'", "''")}'`;
}

function printCall({ name, type, args }: Call): string {
  const operands = args.map((arg) =>
    arg.kind === "call" && INFIX.has(arg.name) ? `(${printExpression(arg)})` : printExpression(arg),
  );
  if (args.length === 0) return name;
  if ((INFIX.has(name) || name === "in") && args.length > 1) return operands.join(` ${name} `);
  if (name === "-" || name === "not") return `${name} ${operands[0]}`;
  if (name === "is null") return `${operands[0]} is null`;
  if (name === "cast") return `${operands[0]}::${typeName(type)}`;
  if (name !== "case") return `${name}(${args.map(printExpression).join(", ")})`;
  const words = operands.map(
    (part, i) => `${i % 2 === 1 ? "then" : i < operands.length - 1 ? "when" : "else"} ${part}`,
  );
  return `case ${words.join(" ")} end`;
}

export function printExpression(expression: Expression): string {
  if (expression.kind === "column") return expression.name;
  const text = expression.kind === "constant" ? printValue(expression.value, expression.type) : printCall(expression);
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}...` : text;
}
