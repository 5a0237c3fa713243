// From containers to u32 values. Outputs may pass their end by a vector.
import { extractValues } from "./bitset";
import {
  CHUNK_VALUES,
  Container,
  cardinalityOf,
  container,
  containerAt,
  containerCount,
  dataOf,
  descriptorsOf,
  endOf,
  isArray,
  isRuns,
  keyAt,
  runsOf,
} from "./format";
import { runsToValues } from "./runs";

const LOW_HALVES = memory.data(2 * CHUNK_VALUES + 32, 16);

/** Returns the end of the output. */
export function decodeContainer(key: u32, held: Container, out: usize): usize {
  let values = LOW_HALVES;
  if (isArray(held)) values = dataOf(held);
  else if (isRuns(held)) runsToValues(runsOf(held), endOf(held), values);
  else extractValues(dataOf(held), values);
  const high = i32x4.splat(key << 16);
  const end = out + (cardinalityOf(held) << 2);
  for (; out < end; out += 16, values += 8) v128.store(out, v128.or(v128.load16x4_u(values), high));
  return end;
}

/** Decodes a container that was copied in without its bitmap. */
export function decodeLoose(key: u32, data: usize, cardinality: u32, runs: u32, out: usize): void {
  decodeContainer(key, container(data, cardinality, runs), out);
}

/** Decodes the containers from `first` up to `stop`. */
export function decode(roaring: usize, first: u32, stop: u32, out: usize): void {
  const count = containerCount(roaring);
  const descriptors = descriptorsOf(roaring);
  for (let i = first; i < stop; i++) {
    out = decodeContainer(keyAt(descriptors, i), containerAt(roaring, descriptors, count, i), out);
  }
}
