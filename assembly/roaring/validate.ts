// Checks bytes from outside, so that every other kernel may trust them.
import { countChunk } from "./bitset";
import {
  bytesOf,
  CHUNK_VALUES,
  Container,
  cardinalityOf,
  containerCount,
  containerFrom,
  dataOf,
  descriptorsOf,
  endOf,
  hasOffsets,
  hasRuns,
  headerBytes,
  isArray,
  isRuns,
  keyAt,
  PLAIN_COOKIE,
  runsOf,
} from "./format";
import { stopOf } from "./runs";

/** src/bitmap/validate.ts words these, in this order. */
enum Fault {
  None,
  Cookie,
  Cut,
  ContainerCount,
  KeyOrder,
  Offset,
  ValueOrder,
  Cardinality,
}

let touching = false;
let validated: usize = 0;

/** How many bytes the last validated bitmap took. More may follow it. */
export function validatedLength(): usize {
  return validated;
}

/** Whether the last validated bitmap had runs that touch, which the format allows. */
export function hadTouchingRuns(): bool {
  return touching;
}

function faultInArray(values: usize, end: usize): Fault {
  let unordered = i16x8.splat(0);
  for (; values + 18 <= end; values += 16) {
    unordered = v128.or(unordered, i16x8.ge_u(v128.load(values), v128.load(values, 2)));
  }
  const last = i16x8.bitmask(i16x8.ge_u(v128.load(values), v128.load(values, 2)));
  const pairsLeft = (i32(end - values) >> 1) - 1;
  return v128.any_true(unordered) || last & ((1 << pairsLeft) - 1) ? Fault.ValueOrder : Fault.None;
}

function faultInRuns(runs: usize, end: usize, cardinality: u32): Fault {
  let stop: u32 = 0;
  for (; runs < end; runs += 4) {
    const start = u32(load<u16>(runs));
    if (start <= stop && stop) {
      if (start < stop) return Fault.ValueOrder;
      touching = true;
    }
    stop = inline.always(stopOf(runs));
    cardinality -= stop - start;
  }
  if (stop > CHUNK_VALUES) return Fault.ValueOrder;
  return cardinality ? Fault.Cardinality : Fault.None;
}

function faultIn(held: Container): Fault {
  if (isArray(held)) return faultInArray(dataOf(held), endOf(held));
  if (isRuns(held)) return faultInRuns(runsOf(held), endOf(held), cardinalityOf(held));
  return countChunk(dataOf(held)) == cardinalityOf(held) ? Fault.None : Fault.Cardinality;
}

function refuse(fault: Fault, offset: usize): f64 {
  return -(f64(offset) * 16 + fault);
}

/** Returns the cardinality, or minus (16 times the offset of the first fault, plus the fault). */
export function validate(roaring: usize, length: usize): f64 {
  touching = false;
  if (length < 4) return refuse(Fault.Cut, length);
  const runs = hasRuns(roaring);
  if (!runs && load<u32>(roaring) != PLAIN_COOKIE) return refuse(Fault.Cookie, 0);
  if (length < 8) return refuse(Fault.Cut, length);
  const count = containerCount(roaring);
  if (count > CHUNK_VALUES) return refuse(Fault.ContainerCount, 4);
  const descriptors = descriptorsOf(roaring);
  let offset = headerBytes(count, runs);
  let total: u64 = 0;
  if (offset > length) return refuse(Fault.Cut, length);
  for (let i: u32 = 0; i < count; i++) {
    const described = descriptors + (i << 2);
    if (i && keyAt(descriptors, i) <= keyAt(descriptors, i - 1)) return refuse(Fault.KeyOrder, described - roaring);
    const stated = described + (count << 2);
    if (hasOffsets(count, runs) && load<usize>(stated) != offset) return refuse(Fault.Offset, stated - roaring);
    const held = inline.always(containerFrom(roaring, descriptors, i, roaring + offset));
    const bytes = bytesOf(held);
    if (bytes > length - offset) return refuse(Fault.Cut, length);
    const fault = faultIn(held);
    if (fault) return refuse(fault, offset);
    offset += bytes;
    total += cardinalityOf(held);
  }
  validated = offset;
  return f64(total);
}
