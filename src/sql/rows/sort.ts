import type { Expression } from "../../expression/tree.ts";
import { comparator } from "../../values/compare.ts";
import type { Value } from "../../values/types.ts";
import { rowNumbers } from "./frame.ts";

export interface SortKey {
  expression: Expression;
  descending: boolean;
  nullsFirst: boolean;
}

/** Compares two rows by their numbers. */
export type RowOrder = (a: number, b: number) => number;

/** Compares values as a key sorts them, NULLs included. */
export function valueOrder({ expression, descending, nullsFirst }: SortKey): (a: Value, b: Value) => number {
  const compare = comparator(expression.type);
  const afterNull = nullsFirst ? 1 : -1;
  return (a, b) => {
    if (a === b) return 0;
    if (a === null) return -afterNull;
    if (b === null) return afterNull;
    return descending ? compare(b, a) : compare(a, b);
  };
}

export function rowOrder(keys: SortKey[], columns: Value[][]): RowOrder {
  const orders = keys.map(valueOrder);
  return (a, b) => {
    for (let i = 0; i < orders.length; i++) {
      const order = orders[i](columns[i][a], columns[i][b]);
      if (order !== 0) return order;
    }
    return 0;
  };
}

/** The first `count` of `length` rows in order. Ties keep their order, so pages of one result do not overlap. */
export function firstRows(length: number, order: RowOrder, count: number): number[] {
  if (count * 4 >= length) return rowNumbers(length).sort(order).slice(0, count);
  // Once the best rows so far are known, most others fall to one comparison with the last of them. Cubes give rows
  // more or less sorted, so the search starts from the better end.
  const total: RowOrder = (a, b) => order(a, b) || a - b;
  const backwards = order(length - 1, 0) < 0;
  const capacity = 2 * count + 64;
  const best: number[] = [];
  let last: number | undefined;
  for (let i = 0; i < length && count > 0; i++) {
    const row = backwards ? length - 1 - i : i;
    if (last !== undefined && total(row, last) > 0) continue;
    if (best.push(row) < capacity) continue;
    best.sort(total).length = count;
    last = best[count - 1];
  }
  return best.sort(total).slice(0, count);
}
