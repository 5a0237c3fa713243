// Spells lists and maps as JSON, which is how the same rows would come in a file of JSON.
import { bytesAt, columnLength } from "../../../kernel/utf8-column.ts";
import { appendValues } from "../../batch/append-values.ts";
import { BatchBuilder, type InputKernel, Origin } from "../../batch/batch-builder.ts";
import type { ColumnSource } from "./append.ts";

/** An array of any type. A list's row has the items from its offset to the next row's. */
export type NestedArray =
  | { kind: "value"; source: ColumnSource }
  | { kind: "struct"; isValid(row: number): boolean; fields: [name: string, array: NestedArray][] }
  | { kind: "list" | "map"; isValid(row: number): boolean; offsets: ArrayLike<number>; items: NestedArray };

const LITERAL = /^(?:-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|true|false)$/;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

class MalformedArray extends Error {}

/** Values are spelled by the kernel, as they are in a column of their own, and each different one once. */
function valueTexts(kernel: InputKernel, source: ColumnSource, start: number, end: number): string[] {
  const builder = new BatchBuilder(1, kernel);
  if (!source(builder, 0, start, end)) throw new MalformedArray();
  builder.countRows(1, end - start);
  const [{ codes, values, origins }] = builder.take().columns;
  builder.release();
  const texts = ["null"];
  for (let index = 0; index < columnLength(values); index++) {
    const text = decoder.decode(bytesAt(values, index));
    texts.push(origins & Origin.Scalar && LITERAL.test(text) ? text : JSON.stringify(text));
  }
  return Array.from(codes, (code) => texts[code]);
}

function entryTexts(kernel: InputKernel, entries: NestedArray, start: number, end: number): string[] {
  if (entries.kind !== "struct") throw new MalformedArray();
  const [keys, values] = entries.fields.map(([, field]) => jsonTexts(kernel, field, start, end));
  return keys.map((key, index) => `${key.startsWith('"') ? key : JSON.stringify(key)}:${values?.[index] ?? null}`);
}

function jsonTexts(kernel: InputKernel, array: NestedArray, start: number, end: number): string[] {
  if (array.kind === "value") return valueTexts(kernel, array.source, start, end);
  const each = (text: (index: number) => string): string[] =>
    Array.from({ length: end - start }, (_, index) => (array.isValid(start + index) ? text(index) : "null"));
  if (array.kind === "struct") {
    const keys = array.fields.map(([name], field) => `${field ? "," : "{"}${JSON.stringify(name)}:`);
    const fields = array.fields.map(([, field]) => jsonTexts(kernel, field, start, end));
    return each((index) => `${keys.reduce((text, key, field) => text + key + fields[field][index], "")}}`);
  }
  const { offsets, kind } = array;
  const first = offsets[start];
  if (!(first >= 0 && first <= offsets[end])) throw new MalformedArray();
  const items = (kind === "map" ? entryTexts : jsonTexts)(kernel, array.items, first, offsets[end]);
  return each((index) => {
    const text = items.slice(offsets[start + index] - first, offsets[start + index + 1] - first).join();
    return kind === "map" ? `{${text}}` : `[${text}]`;
  });
}

/** A column of an array's values, or of their JSON if they are nested. */
export function sourceOfNested(array: NestedArray): ColumnSource {
  if (array.kind === "value") return array.source;
  return (builder, index, start, end) => {
    try {
      const texts = jsonTexts(builder.kernel, array, start, end).map((text) => (text === "null" ? null : text));
      appendValues(builder, index, texts);
      return true;
    } catch (error) {
      if (error instanceof MalformedArray) return false;
      throw error;
    }
  };
}
