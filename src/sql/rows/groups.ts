import { identityOf } from "../../values/compare.ts";
import type { Value } from "../../values/types.ts";

/** Rows numbered by their values, from zero and in order of first appearance. NULL equals NULL. */
export interface Groups {
  groupOf: Uint32Array;
  /** The first row of each group. */
  firsts: number[];
}

function numberRows(length: number, keyOf: (row: number) => unknown): Groups {
  const numbers = new Map<unknown, number>();
  const groupOf = new Uint32Array(length);
  const firsts: number[] = [];
  for (let row = 0; row < length; row++) {
    const key = keyOf(row);
    let group = numbers.get(key);
    if (group === undefined) {
      group = firsts.push(row) - 1;
      numbers.set(key, group);
    }
    groupOf[row] = group;
  }
  return { groupOf, firsts };
}

/** Splits groups further by the values of a column. */
export function subdivide(groups: Groups, column: Value[]): Groups {
  if (groups.firsts.length === column.length) return groups;
  const byValue = numberRows(column.length, (row) => identityOf(column[row]));
  if (groups.firsts.length === 1) return byValue;
  const width = byValue.firsts.length;
  return numberRows(column.length, (row) => groups.groupOf[row] * width + byValue.groupOf[row]);
}

export function groupRows(columns: Value[][], length: number): Groups {
  return columns.reduce(subdivide, { groupOf: new Uint32Array(length), firsts: length > 0 ? [0] : [] });
}

/** Groups the rows of two tables together: the right one's follow the left one's. */
export function groupBoth(left: Value[][], right: Value[][], length: number): Groups {
  return groupRows(
    left.map((values, i) => values.concat(right[i])),
    length,
  );
}
