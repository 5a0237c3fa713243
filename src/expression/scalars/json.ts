// Reads JSON that is held in text. Members come back as they were written, so a long number keeps every digit.
import type { Value, Whole } from "../../values/types.ts";
import { faultOf, quoted } from "../sql-text.ts";
import { INTEGER, TEXT } from "../tree.ts";
import { type Scalar, scalar } from "./scalar.ts";

const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];

type Key = string | Whole;

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw faultOf(
      "invalid text",
      `${quoted(json)} is not valid JSON. To pass over such values, test them with IS JSON.`,
    );
  }
}

/** The text of each key and value of a valid object, or of each item of a valid array. */
function partsOf(json: string): string[] {
  const parts: string[] = [];
  for (let at = 0, depth = 0, start = 0; at < json.length; at++) {
    const unit = json.charCodeAt(at);
    // Square and curly brackets differ in one bit.
    const [opens, closes] = [(unit | 0x20) === 0x7b, (unit | 0x20) === 0x7d];
    if (unit === QUOTE) for (at++; json.charCodeAt(at) !== QUOTE; at++) at += Number(json.charCodeAt(at) === BACKSLASH);
    else if (depth === 1 && (closes || unit === COMMA || unit === COLON)) {
      parts.push(json.slice(start, at).trim());
      start = at + 1;
    }
    if (opens && ++depth === 1) start = at + 1;
    if (closes) depth--;
  }
  return parts;
}

/** An empty text counts as NULL, as exports write a missing object so. Of two equal keys the last counts. */
function member(json: string, key: Key, asText: boolean): string | null {
  const parent = json.trim() === "" ? null : parse(json);
  if (typeof parent !== "object" || parent === null) return null;
  const isArray = Array.isArray(parent);
  if (isArray ? !/^-?\d+$/.test(String(key)) : typeof key !== "string" || !Object.hasOwn(parent, key)) return null;
  const value = isArray ? parent.at(Number(key)) : parent[key as keyof object];
  if (value === undefined || (asText && value === null)) return null;
  if (asText && typeof value === "string") return value.replace(/\p{Cs}/gu, "\ufffd");
  const parts = partsOf(json);
  if (isArray) return parts.at(Number(key)) as string;
  return parts[parts.findLastIndex((part, i) => i % 2 === 0 && JSON.parse(part) === key) + 1];
}

function follow(json: string, path: (string | null)[], asText: boolean): Value {
  if (path.length === 0) return asText ? member(`[${json}]`, 0, true) : json;
  const step = (parent: string | null, key: string | null, i: number): string | null =>
    parent === null || key === null ? null : member(parent, key, asText && i === path.length - 1);
  return path.reduce(step, json);
}

/** As PostgreSQL's json_typeof names it, or nothing if the text is no JSON. */
function kindOf(json: string): string | null {
  try {
    const value = JSON.parse(json);
    return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  } catch {
    return null;
  }
}

function arrayLength(json: string): number {
  const items = parse(json);
  if (Array.isArray(items)) return items.length;
  throw faultOf("invalid text", `${quoted(json)} is not a JSON array.`);
}

export const JSON_SCALARS: Record<string, Scalar> = {
  "->": { compute: (json: string, key: Key) => member(json, key, false) },
  "->>": { compute: (json: string, key: Key) => member(json, key, true) },
  "#>": { compute: (json: string, path: string[]) => follow(json, path, false) },
  "#>>": { compute: (json: string, path: string[]) => follow(json, path, true) },
  json_typeof: scalar([TEXT], TEXT, kindOf, { aliases: ["jsonb_typeof"] }),
  json_array_length: scalar([TEXT], INTEGER, arrayLength, { aliases: ["jsonb_array_length"] }),
};
