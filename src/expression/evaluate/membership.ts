// `x = ANY (array)`, which is also what IN with constants becomes.
import { encodeStrings } from "../../kernel/utf8-column.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { compareText, identityOf } from "../../values/compare.ts";
import { fits64Bits, pack } from "../../values/packed.ts";
import type { Value, Whole } from "../../values/types.ts";
import { vectorOfPacked } from "../../vector/convert.ts";
import { BOOLEAN } from "../tree.ts";
import { decoded, type Implementation, truthsOf } from "./operand.ts";
import { perRow } from "./per-row.ts";

const sortedLists = new WeakMap<Value[], { sorted: PackedValues; count: number; hasNull: boolean }>();
const sets = new WeakMap<Value[], Set<Value>>();

function sortedList(items: Value[], isText: boolean): { sorted: PackedValues; count: number; hasNull: boolean } {
  let list = sortedLists.get(items);
  if (!list) {
    const members = items.filter((item) => item !== null && (isText || fits64Bits(item as Whole)));
    const sorted = isText
      ? encodeStrings((members as string[]).sort(compareText))
      : (pack(members, { kind: "integer" }) as BigInt64Array).sort();
    list = { sorted, count: members.length, hasNull: items.includes(null) };
    sortedLists.set(items, list);
  }
  return list;
}

function isMember(value: Value, items: Value[] | null): Value {
  if (items === null) return null;
  if (value === null) return items.length === 0 ? false : null;
  const members = sets.get(items) ?? new Set(items.map(identityOf));
  sets.set(items, members);
  return members.has(identityOf(value)) || (members.has(null) ? null : false);
}

export const membership: Implementation = ([subject, array], rows) => {
  const values = decoded(subject, rows);
  if (array.kind === "constant" && array.value !== null && (values.kind === "int64" || values.kind === "text")) {
    const { sorted, count, hasNull } = sortedList(array.value as Value[], values.kind === "text");
    if (count > 0) {
      const [found, list] = [rows.newMarks(), vectorOfPacked(sorted, values.type, rows.arena)];
      const find = values.kind === "text" ? rows.exports.findTexts : rows.exports.findIntegers;
      find(found, values.data, rows.length, list.data, count);
      return truthsOf(found, rows, rows.or(values.nulls, hasNull ? rows.not(found) : 0));
    }
  }
  return perRow([values, array], rows, BOOLEAN, isMember, true);
};
