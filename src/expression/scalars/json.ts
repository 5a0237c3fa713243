// What kind of JSON a text holds.
import { type ExpressionError, faultOf, quoted } from "../sql-text.ts";
import { INTEGER, TEXT } from "../tree.ts";
import { type Scalar, scalar } from "./scalar.ts";

export function notJson(text: string): ExpressionError {
  return faultOf(
    "invalid text",
    `${quoted(text)} is not valid JSON. To pass over such values, test them with IS JSON.`,
  );
}

/** Absent if the text is no JSON. */
function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** As PostgreSQL's json_typeof names it. */
function kindOf(json: string): string | null {
  const value = parse(json);
  if (value === undefined) return null;
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

function arrayLength(json: string): number {
  const items = parse(json);
  if (Array.isArray(items)) return items.length;
  throw faultOf("invalid text", `${quoted(json)} is not a JSON array.`);
}

export const JSON_SCALARS: Record<string, Scalar> = {
  json_typeof: scalar([TEXT], TEXT, kindOf, { aliases: ["jsonb_typeof"] }),
  json_array_length: scalar([TEXT], INTEGER, arrayLength, { aliases: ["jsonb_array_length"] }),
};
