// From the values that a user names to those that a column may store for them.
import { columnNamed } from "../../cube/build/extract/requests.ts";
import { withIdTypes } from "../../cube/model/id-types.ts";
import type { CubeSchema, SchemaColumn } from "../../cube/model/schema.ts";
import { TriecubeError } from "../../errors.ts";
import { describeValue } from "../../kernel/utf8.ts";
import { parseDate } from "../../values/calendar.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { canonicalId, idSpellings, isIdType } from "../../values/id-spellings.ts";
import { fits64Bits, pack } from "../../values/packed.ts";
import type { ColumnType, Value } from "../../values/types.ts";

export type SpelledColumn = Pick<SchemaColumn, "type" | "verbatim">;

export const idColumnOf = (schema: CubeSchema, name: string): SpelledColumn => columnNamed(withIdTypes(schema), name);

/** The kinds of column whose values can be named. */
export const ERASABLE_KINDS: ColumnType["kind"][] = ["text", "integer", "uint32", "double", "date", "unknown"];

/** The stored values that `text` stands for in a column. There are none if it is not of the column's type. */
export function storedForms(text: string, { type, verbatim }: SpelledColumn): Value[] {
  const id = canonicalId(text.trim());
  if (type.kind === "text") {
    if (verbatim) return [text];
    return [...new Set([text, ...(isIdType(type) ? idSpellings(text.trim()) : [text.trim(), id])])];
  }
  if (type.kind === "double") return id === "" || Number.isNaN(Number(id)) ? [] : [Number(id)];
  if (type.kind === "date") return [parseDate(id) ?? []].flat();
  if ((type.kind !== "integer" && type.kind !== "uint32") || !/^[+-]?\d+$/.test(id)) return [];
  const whole = BigInt(id);
  return (type.kind === "uint32" ? BigInt.asUintN(32, whole) === whole : fits64Bits(whole)) ? [whole] : [];
}

export const packForms = (texts: readonly string[], column: SpelledColumn): PackedValues =>
  pack(
    texts.flatMap((text) => storedForms(text, column)),
    column.type,
  );

/** A caller's values as text, each once. A number that may have lost digits could be someone else's id. */
export function spellValues(values: Iterable<unknown>): string[] {
  const spell = (value: unknown, index: number): string => {
    const isExact = typeof value === "number" && (Number.isSafeInteger(value) || !Number.isInteger(value));
    if (typeof value === "string" || typeof value === "bigint" || (isExact && !Number.isNaN(value)))
      return String(value);
    const message = `values[${index}] is ${describeValue(value)}. Give text, a bigint, or a number below 2^53.`;
    throw new TriecubeError("INVALID_ARGUMENT", message);
  };
  const texts = [...new Set(Array.from(values, spell))];
  if (texts.length > 0) return texts;
  throw new TriecubeError("INVALID_ARGUMENT", "There are no values to erase. Give at least one.");
}
