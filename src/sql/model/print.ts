import type { Call, Constant, Expression } from "../../expression/tree.ts";
import { formatValue } from "../../values/present.ts";
import { typeName } from "../../values/type-names.ts";
import type { DataType, Value } from "../../values/types.ts";

const INFIX = new Set([..."+ - * / % = <> < <= > >= || and or like ilike".split(" "), "is distinct from"]);

function printValue(value: Value, type: DataType): string {
  if (value === null) return "null";
  if (type.kind === "array") return `array[${(value as Value[]).map((item) => printValue(item, type.element))}]`;
  const text = formatValue(value, type);
  if (type.kind === "integer" || type.kind === "decimal" || type.kind === "boolean") return `(${text})`;
  const literal = `'${text.replaceAll("'", "''")}'`;
  return type.kind === "text" ? literal : `${literal}::${typeName(type)}`;
}

function printCall({ name, type, args }: Call, parts: string[]): string {
  if (INFIX.has(name) && parts.length > 1) return `(${parts.join(` ${name} `)})`;
  switch (name) {
    case "-":
    case "not":
      return `(${name} ${parts[0]})`;
    case "is null":
      return `(${parts[0]} is null)`;
    case "in":
      return `(${parts[0]} = any(${parts[1]}))`;
    case "cast":
      return `cast(${parts[0]} as ${typeName(type)})`;
    case "extract":
      return `date_part(${printValue((args[0] as Constant).value, args[0].type)}, ${parts[1]})`;
    case "case": {
      const words = parts.map((part, i) => `${i % 2 === 1 ? "then" : i < parts.length - 1 ? "when" : "else"} ${part}`);
      return `case ${words.join(" ")} end`;
    }
    default:
      return `${name}(${parts.join(", ")})`;
  }
}

/** Whether a cast is of a kind that the binder adds by itself. */
function mayBeImplicit({ name, type, args: [operand] }: Call): boolean {
  if (name !== "cast" || operand.type.kind === "text") return false;
  return type.kind === "double" || type.kind === "timestamp" || (type.kind === "decimal" && type.precision >= 38);
}

/**
 * SQL for an expression, which the caller checks by binding it. It leaves conversions to the binder, and so still means
 * the same when a column turns out to have a wider type.
 */
export function printExpression(expression: Expression): string {
  if (expression.kind === "column") return `"${expression.name.replaceAll('"', '""')}"`;
  if (expression.kind === "constant") return printValue(expression.value, expression.type);
  const parts = expression.args.map(printExpression);
  return mayBeImplicit(expression) ? parts[0] : printCall(expression, parts);
}

/** What a query on a file calls a column that it computes for itself, so that a message about it shows the SQL. */
export function nameOfSql(sql: string): string {
  return sql.replace(/^\((.*)\)$/s, "$1").replace(/\((\d[\d.]*)\)|"/g, "$1");
}
