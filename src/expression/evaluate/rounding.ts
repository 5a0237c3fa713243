// round, trunc, floor and ceil.
import { MAX_DIGITS, scaleOf } from "../../values/decimal.ts";
import { isQuotient } from "../../values/type-names.ts";
import type { DataType } from "../../values/types.ts";
import { BatchTooLarge, type Vector } from "../../vector/vector.ts";
import type { Call } from "../tree.ts";
import { mergeBranches } from "./choice.ts";
import { asQuotients, roundDoubles, roundQuotients, shiftQuotients, wholesToIntegers } from "./doubles.ts";
import { divideIntegers, ROUNDINGS, shiftDigits } from "./integers.ts";
import { flatOf, type Implementation, nullOnNull, type Operand, requireLane, rowValues } from "./operand.ts";
import type { Rows } from "./rows.ts";

type Direction = "round" | "trunc" | "floor" | "ceil";

/** The kernels move a point this far. */
const MAX_SHIFT = 300;
const MAX_ROUNDED_VALUES = 2 ** 19;

/** The digits of numbers that are rounded to some places. */
export function roundToDigits(numbers: Operand, places: number, direction: Direction, rows: Rows): Vector {
  if (numbers.type.kind !== "double") return shiftDigits(numbers, places - scaleOf(numbers.type), rows, direction);
  if ("ratio" in numbers && numbers.ratio) {
    const [above, below] = numbers.ratio;
    const dividend = shiftDigits(above, Math.max(0, places), rows);
    return divideIntegers(dividend, shiftDigits(below, Math.max(0, -places), rows), direction, rows);
  }
  const kept = Math.min(places, MAX_SHIFT);
  const wholes = roundQuotients(shiftQuotients(asQuotients(numbers, rows), kept, rows), direction, rows);
  return shiftDigits(wholesToIntegers(wholes, rows), places - kept, rows);
}

function roundAt(numbers: Operand, places: number, direction: Direction, type: DataType, rows: Rows): Operand {
  if (type.kind !== "double") {
    return shiftDigits(roundToDigits(numbers, places, direction, rows), scaleOf(type) - places, rows);
  }
  if (places === 0 && !isQuotient(type)) return roundDoubles(numbers, direction, rows);
  const out = rows.newLane();
  rows.exports.roundAtPlaces(out, requireLane(numbers, rows), rows.length, places, ROUNDINGS[direction]);
  return flatOf(out, type, rows);
}

export const boundedPlaces = (places: unknown): number => Math.max(-MAX_DIGITS, Math.min(MAX_DIGITS, Number(places)));

/** Whether a call rounds to places that may differ by row, which takes a pass for each number of them. */
export const roundsByRow = ({ name, args: [, places] }: Call): boolean =>
  (name === "round" || name === "trunc") && places !== undefined && places.kind !== "constant";

export const round: Implementation = nullOnNull(([numbers, places], rows, { name, type }) => {
  const at = (count: number, some: Rows): Operand => ({
    ...roundAt(numbers, count, name as Direction, type, some),
    type,
  });
  if (!places || places.kind === "constant") return at(boundedPlaces(places?.value ?? 0), rows);
  const counts = rowValues(places, rows).map(boundedPlaces);
  const distinct = [...new Set(counts)];
  if (distinct.length * rows.length > MAX_ROUNDED_VALUES) throw new BatchTooLarge();
  const branches = distinct.map((count) => {
    const taken = rows.arena.put(Uint8Array.from(counts, (each) => Number(each === count)));
    return { taken, value: at(count, rows.skipping(rows.not(taken))) };
  });
  return mergeBranches(branches, type, rows);
});
