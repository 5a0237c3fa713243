// A search gives a location: twice the number of keys that are at most the one sought, plus 1 if the last of them equals it.
import { TriecubeError } from "../../errors.ts";
import { type KeyType, valueToKey } from "./types.ts";

/** Ids from `first` up to, but without, `end`. */
export type IdRange = [first: number, end: number];

/** Bounds on values. Each may be left out. */
export interface ValueBounds<Value> {
  gt?: Value;
  gte?: Value;
  lt?: Value;
  lte?: Value;
}

const keysUpTo = (location: number): number => Math.floor(location / 2);

const keysBefore = (location: number): number => Math.floor(location / 2) - (location & 1);

export const exactId = (location: number): number | undefined => (location & 1 ? keysBefore(location) : undefined);

export const floorId = (location: number): number | undefined => (location > 0 ? keysUpTo(location) - 1 : undefined);

export function ceilingId(location: number, size: number): number | undefined {
  return keysBefore(location) < size ? keysBefore(location) : undefined;
}

export function isId(id: number, size: number): boolean {
  return Number.isInteger(id) && id >= 0 && id < size;
}

/** A bound on keys, and how it narrows a range once its key is located. */
export interface KeyBound {
  key: Uint8Array;
  side: keyof ValueBounds<unknown>;
}

export function keyBounds(bounds: ValueBounds<unknown>, type: KeyType): KeyBound[] {
  const isObject = typeof bounds === "object" && bounds !== null && !(bounds instanceof Date);
  if (!isObject || Object.keys(bounds).some((side) => !/^[gl]te?$/.test(side))) {
    throw new TriecubeError(
      "INVALID_ARGUMENT",
      "A range takes the bounds gt, gte, lt and lte, as in { gte: a, lt: b }.",
    );
  }
  return Object.entries(bounds)
    .filter(([, value]) => value !== undefined)
    .map(([side, value]) => ({ key: valueToKey(value, type), side: side as KeyBound["side"] }));
}

export function prefixBounds(prefix: string, type: KeyType): KeyBound[] {
  if (type !== "text") {
    throw new TriecubeError(
      "INVALID_ARGUMENT",
      `Only text has prefixes, and these keys are of type ${type}. Use range().`,
    );
  }
  const key = valueToKey(prefix, type);
  // No UTF-8 holds the byte 255, so this is beyond every key with the prefix.
  const beyond = new Uint8Array(key.length + 1).fill(255);
  beyond.set(key);
  return [
    { key, side: "gte" },
    { key: beyond, side: "lt" },
  ];
}

/** The ids within the bounds, given each one's location. */
export function idRange(bounds: readonly KeyBound[], locations: readonly number[], size: number): IdRange {
  let [first, end] = [0, size];
  for (const [i, { side }] of bounds.entries()) {
    const id = side === "gt" || side === "lte" ? keysUpTo(locations[i]) : keysBefore(locations[i]);
    if (side[0] === "g") first = Math.max(first, id);
    else end = Math.min(end, id);
  }
  return [first, Math.max(first, end)];
}

export function requireIdRange(first: number, end: number, size: number): void {
  if (isId(first, size + 1) && isId(end, size + 1)) return;
  throw new TriecubeError("INVALID_ARGUMENT", `Ids ${first} up to ${end} are not a range within 0 to ${size}.`);
}
