import { toKeyBytes } from "../../dictionary/keys/bytes.ts";
import { Interner } from "../../dictionary/keys/interner.ts";
import type { PackedValues } from "../../values/coded-column.ts";

/** For each code of a column, NULL's included: 0 if its value is among the `listed` ones, and else 1. */
export function markUnlisted(values: PackedValues, listed: PackedValues): Uint8Array {
  const interner = new Interner();
  interner.add(toKeyBytes(listed));
  const { size } = interner;
  const places = interner.add(toKeyBytes(values));
  const marks = new Uint8Array(places.length + 1).fill(1);
  for (let i = 0; i < places.length; i++) if (places[i] < size) marks[i + 1] = 0;
  return marks;
}
