import { identityOf } from "../../../values/compare.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { flatten, type RowList } from "../../../vector/gather.ts";
import type { FlatVector, Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";

/** The same values at 8 bytes each, with equal bits for equal numbers. */
export function asWords(vector: FlatVector, scratch: Arena): FlatVector {
  if (vector.kind === "int64" || vector.kind === "text") return vector;
  const data = scratch.allocate(8 * vector.length);
  if (vector.kind === "double") scratch.exports.canonicalDoubles(vector.data, vector.length, data);
  else scratch.exports.flagsToIntegers(vector.data, vector.length, data);
  return { ...vector, kind: vector.kind === "double" ? "double" : "int64", data };
}

/** Words or text that are equal wherever the values are, in any batch and encoding. */
export function hashable(given: Vector, scratch: Arena): FlatVector {
  const vector = flatten(given, scratch);
  if (vector.kind !== "boxed") return asWords(vector, scratch);
  const isArray = vector.type.kind === "array";
  const identities = valuesOf(vector, scratch)
    .map(identityOf)
    .map((identity) => (typeof identity === "bigint" ? BigInt.asIntN(64, identity) : identity));
  return vectorOf(identities, { kind: isArray ? "text" : "integer" }, scratch) as FlatVector;
}

/** The address of a byte for each row, set where the value is NULL; or 0 if none is. */
export function nullMarksOf(given: Vector, scratch: Arena): number {
  const { length } = given;
  if (given.kind === "constant" && given.value !== null) return 0;
  if (given.kind === "id" || (given.kind === "coded" && (given.book.packed || !given.book.values.includes(null)))) {
    const nulls = scratch.allocate(length);
    return scratch.exports.flagRowsWith(given.data, length, 0, true, nulls) ? nulls : 0;
  }
  const vector = flatten(given, scratch);
  if (vector.kind !== "boxed") return vector.nulls;
  return vector.values.includes(null)
    ? scratch.put(Uint8Array.from(vector.values, (value) => Number(value === null)))
    : 0;
}

/** Runs must be this long, on average, to be worth finding. */
const LEAST_RUN = 64;
/** So many codes tell whether to look at the rest. */
const SAMPLED_ROWS = 256;

/** The first row of each run of equal values, if those are long, as days and weeks are. */
export function longRuns(vector: Vector, scratch: Arena): RowList | undefined {
  const { length } = vector;
  if (vector.kind === "constant" && length > 1) return { rows: scratch.allocateZeroed(4), length: 1 };
  if (vector.kind === "coded" && length >= SAMPLED_ROWS) {
    const rows = scratch.allocate(4 * (length + 1));
    const runsIn = (first: number): number => scratch.exports.listRuns(vector.data, first, rows);
    const count = runsIn(SAMPLED_ROWS) * LEAST_RUN > SAMPLED_ROWS ? length : runsIn(length);
    return count * LEAST_RUN <= length ? { rows, length: count } : undefined;
  }
  if (vector.kind !== "int64" || vector.nulls || length < LEAST_RUN) return undefined;
  const most = Math.floor(length / LEAST_RUN);
  const rows = scratch.allocate(4 * most);
  const count = scratch.exports.listRunStarts(vector.data, length, most, rows);
  return count > 0 ? { rows, length: count } : undefined;
}
