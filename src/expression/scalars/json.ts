// What the JSON in a text is, and what it contains.
import { type ExpressionError, faultOf, quoted } from "../sql-text.ts";
import { BOOLEAN, INTEGER, TEXT } from "../tree.ts";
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

/** A string, or a number too long for a double to tell from its neighbours. */
const STRING_OR_LONG_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.]{15,}(?:e[+-]?\d+)?/gi;

/** An empty text is taken for null, as the arrows take it. Long numbers become strings that no JSON is likely to hold. */
function parseValid(json: string): unknown {
  const exact = /[\d.]{16}/.test(json)
    ? json.replace(STRING_OR_LONG_NUMBER, (token) => (token[0] === '"' ? token : `"\\u0000${token}"`))
    : json;
  const value = json === "" ? null : parse(exact);
  if (value === undefined) throw notJson(json);
  return value;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && part.every((item) => whole.some((own) => contains(own, item)));
  if (!isObject(part)) return whole === part;
  return (
    isObject(whole) && Object.keys(part).every((key) => Object.hasOwn(whole, key) && contains(whole[key], part[key]))
  );
}

/** At the top level, an array also contains each of its plain items. */
function containsJson(json: string, wanted: string): boolean {
  const [whole, part] = [json, wanted].map(parseValid);
  return contains(whole, Array.isArray(whole) && !Array.isArray(part) && !isObject(part) ? [part] : part);
}

function hasKey(json: string, key: string): boolean {
  const value = parseValid(json);
  return isObject(value) ? Object.hasOwn(value, key) : [value].flat().includes(key);
}

function keysOf(json: string): string[] {
  const value = parseValid(json);
  return isObject(value) ? Object.keys(value) : [];
}

export const JSON_SCALARS: Record<string, Scalar> = {
  json_typeof: scalar([TEXT], TEXT, kindOf, { aliases: ["jsonb_typeof"] }),
  json_contains: scalar([TEXT, TEXT], BOOLEAN, containsJson),
  "?": scalar([TEXT, TEXT], BOOLEAN, hasKey),
  json_keys: scalar([TEXT], { kind: "array", element: TEXT }, keysOf),
  json_array_length: scalar([TEXT], INTEGER, arrayLength, { aliases: ["jsonb_array_length"] }),
};
