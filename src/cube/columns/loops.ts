// The per-row loops of a build, on typed arrays.
import { taskCopy } from "../../kernel/arena.ts";
import { buildModule } from "../../kernel/generated/build.ts";
import type { Codes } from "../../values/coded-column.ts";

type Elements = Codes | BigInt64Array | Float64Array;
type ArrayKind<Items> = new (buffer: ArrayBuffer, offset: number, length: number) => Items;

/** Copies elements out of kernel memory into an array of the same kind as `like`. */
function copyOut<Items extends Elements>(memory: Uint8Array<ArrayBuffer>, at: number, count: number, like: Items) {
  return taskCopy(new (like.constructor as ArrayKind<Items>)(memory.buffer, at, count));
}

/** `table[indexes[i]]` for each `i`. */
export function gatherElements<Items extends Elements>(table: Items, indexes: Codes): Items {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const width = table.BYTES_PER_ELEMENT;
    const output = scope.allocate(indexes.length * width);
    const { length, BYTES_PER_ELEMENT: indexWidth } = indexes;
    kernel.exports.gather(scope.put(table), width, scope.put(indexes), indexWidth, length, output);
    return copyOut(kernel.bytes, output, length, table);
  });
}

/** Looks codes up in a table that has an entry for each value. NULL stays 0. */
export function translate(codes: Codes, ofValue: Codes): Codes {
  const table = new (ofValue.constructor as new (length: number) => Codes)(ofValue.length + 1);
  table.set(ofValue, 1);
  return gatherElements(table, codes);
}

/** For each number below `size`, one more than its last place in `indexes`, or 0. */
export function invert(indexes: Uint32Array, size: number): Uint32Array {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const table = scope.allocateZeroed(size * 4);
    kernel.exports.invert(scope.put(indexes), indexes.length, table);
    return taskCopy(kernel.u32(table, size));
  });
}

/** The size of each group, and the rows listed by group. `order` is absent if they are in that order already. */
export function groupRows(groups: Uint32Array, groupCount: number): { sizes: Uint32Array; order?: Uint32Array } {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const input = scope.put(groups);
    const counters = scope.allocateZeroed(groupCount * 4);
    const ordered = kernel.exports.countGroups(input, groups.length, counters);
    const sizes = taskCopy(kernel.u32(counters, groupCount));
    if (ordered) return { sizes };
    const order = scope.allocate(groups.byteLength);
    kernel.exports.orderByGroup(input, groups.length, counters, groupCount, order);
    return { sizes, order: taskCopy(kernel.u32(order, groups.length)) };
  });
}

/** Whether each of a column's values is in some row. */
export function usesEveryValue(codes: Codes, values: number): boolean {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const marks = scope.allocateZeroed(values + 1);
    kernel.exports.markCodes(scope.put(codes), codes.BYTES_PER_ELEMENT, codes.length, marks);
    return !kernel.u8(marks + 1, values).includes(0);
  });
}

/**
 * `gather` from some lists of ids laid end to end. Each list's ids from `firstNew` up are first raised by its `shift`.
 */
export function gatherIds(
  lists: readonly { ids: Uint32Array; shift: number }[],
  firstNew: number,
  indexes: Uint32Array,
): Uint32Array {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const table = scope.allocate(lists.reduce((bytes, { ids }) => bytes + ids.byteLength, 0));
    let end = table;
    for (const { ids, shift } of lists) {
      kernel.write(end, ids);
      kernel.exports.shift(end, ids.length, firstNew, shift);
      end += ids.byteLength;
    }
    const output = scope.put(indexes);
    kernel.exports.gather(table, 4, output, 4, indexes.length, output);
    return taskCopy(kernel.u32(output, indexes.length));
  });
}

/**
 * Numbers the codes in each of some consecutive runs of rows from 1. `used` gives the old position of each new code's
 * value, run after run, and `ends` says where each run's end in it.
 */
export function renumber(codes: Codes, values: number, runs: readonly number[]) {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const width = codes.BYTES_PER_ELEMENT;
    const rows = scope.put(codes);
    const used = scope.allocate(Math.min(codes.length, values * runs.length) * 4);
    const numbers = scope.allocateZeroed((values + 1) * 4);
    let [at, count] = [rows, 0];
    const ends = runs.map((length) => {
      count = kernel.exports.renumber(at, width, length, numbers, used, count);
      at += length * width;
      return count;
    });
    return { codes: copyOut(kernel.bytes, rows, codes.length, codes), used: taskCopy(kernel.u32(used, count)), ends };
  });
}

/** `floor(value / divisor) * factor` for each value. */
export function floorScale(values: BigInt64Array, divisor: number, factor: number): BigInt64Array {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const pointer = scope.put(values);
    kernel.exports.floorScale(pointer, values.length, BigInt(divisor), BigInt(factor));
    return taskCopy(kernel.i64(pointer, values.length));
  });
}

/** Values that are known to fit 32 bits. */
export function narrow(values: BigInt64Array): Uint32Array {
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const pointer = scope.put(values);
    kernel.exports.narrow(pointer, values.length);
    return taskCopy(kernel.u32(pointer, values.length));
  });
}

/** Adds `amount` to each value that is at least `from`. */
export function shift(values: Uint32Array, amount: number, from = 0): Uint32Array {
  if (amount === 0) return values;
  const kernel = buildModule.recent;
  return kernel.scoped((scope) => {
    const pointer = scope.put(values);
    kernel.exports.shift(pointer, values.length, from, amount);
    return taskCopy(kernel.u32(pointer, values.length));
  });
}

/** The lists one after another. It is the list itself if there is just one of 32-bit numbers. */
export function concatNumbers(lists: readonly Codes[]): Uint32Array {
  if (lists.length === 1 && lists[0] instanceof Uint32Array) return lists[0];
  const joined = new Uint32Array(lists.reduce((length, list) => length + list.length, 0));
  let offset = 0;
  for (const list of lists) {
    joined.set(list, offset);
    offset += list.length;
  }
  return joined;
}
