import type { ResultValue } from "../values/present.ts";
import { escapeControls } from "./escape.ts";

/** What JSON's numbers cannot carry, or its parsers would round, goes as a string. A bitmap is the list of its ids. */
function portable(_: string, value: unknown): unknown {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  const isBitmap = typeof value === "object" && value !== null && !Array.isArray(value) && Symbol.iterator in value;
  return isBitmap ? [...(value as Iterable<number>)] : value;
}

/** JSON that parses back to the value and is harmless on a terminal. */
export function toJson(value: unknown, indent?: number): string {
  return escapeControls(JSON.stringify(value, portable, indent), "\n");
}

/** An object with one line for each of its keys, as people write model files. */
export function toJsonLines(object: object): string {
  const oneLine = (value: unknown): string =>
    toJson(value, 1)
      .replace(/(?<=\[)\n *|\n *(?=])/g, "")
      .replace(/\n */g, " ");
  const lines = Object.entries(object).map(([key, value]) => `  ${toJson(key)}: ${oneLine(value)}`);
  return `{\n${lines.join(",\n")}\n}`;
}

/** A value that is not NULL, as a cell of a table or a CSV file holds it. */
export const cellText = (value: ResultValue): string => (typeof value === "object" ? toJson(value) : String(value));
