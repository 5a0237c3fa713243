// Positions in an array start at 1.
import { identityOf } from "../../values/compare.ts";
import type { Value, Whole } from "../../values/types.ts";
import { TEXT } from "../tree.ts";
import { type Scalar, scalar } from "./scalar.ts";
import { joinTexts } from "./text.ts";

function positionOf(items: Value[] | null, wanted: Value): Value {
  return (items?.findIndex((item) => identityOf(item) === identityOf(wanted)) ?? -1) + 1 || null;
}

function isAmong(items: Value[]): (item: Value) => boolean {
  const members = new Set(items.map(identityOf));
  return (item) => item !== null && members.has(identityOf(item));
}

function splitText(text: string, separator: string): string[] {
  return text === "" ? [] : separator === "" ? [text] : text.split(separator);
}

export const ARRAY_SCALARS: Record<string, Scalar> = {
  array: { takesNull: true, compute: (...items: Value[]) => items },
  subscript: { compute: (items: Value[], position: Whole) => items[Number(position) - 1] ?? null },
  slice: {
    compute: (items: Value[], from: Whole, to: Whole) =>
      items.slice(Math.max(0, Number(from) - 1), Math.max(0, Number(to))),
  },
  cardinality: { compute: (items: Value[]) => items.length },
  array_position: { takesNull: true, compute: positionOf },
  array_to_string: { compute: (items: (string | null)[], separator: string) => joinTexts(separator, items) },
  string_to_array: scalar([TEXT, TEXT], { kind: "array", element: TEXT }, splitText, {
    aliases: ["string_split", "str_split"],
  }),
  array_cat: { takesNull: true, compute: (a: Value[] | null, b: Value[] | null) => (a && b ? [...a, ...b] : (a ?? b)) },
  "@>": { compute: (items: Value[], wanted: Value[]) => wanted.every(isAmong(items)) },
  "&&": { compute: (items: Value[], wanted: Value[]) => wanted.some(isAmong(items)) },
};
