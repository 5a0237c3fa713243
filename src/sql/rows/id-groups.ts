// Grouping bundles by their id.
import { Bitmap } from "../../bitmap/bitmap.ts";
import type { Value } from "../../values/types.ts";
import { IDS_PER_INTERSECTION, type Sets, unionOf } from "./bundles.ts";
import { checkRowCount } from "./frame.ts";
import { groupRows } from "./groups.ts";
import type { IdCell } from "./id-cell.ts";
import type { RowOrder } from "./sort.ts";

/** Ids for which the same rows come first: one row for each order. With no set, it stands for the NULL id. */
export interface IdGroup<Ids = Bitmap | null> {
  ids: Ids;
  firsts: number[];
}

/** Gives each id of some rows to the row that comes first of those that have it. */
function byFirstRow(rows: number[], sets: Sets, order: RowOrder): IdGroup<Bitmap>[] {
  const sorted = rows.toSorted(order);
  const groups: IdGroup<Bitmap>[] = [];
  let seen: Bitmap | undefined;
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    while (end < sorted.length && order(sorted[start], sorted[end]) === 0) end++;
    const tied = unionOf(sorted.slice(start, end).map((row) => sets[row] as IdCell));
    const ids = seen ? tied.difference(seen) : tied;
    if (ids.size === 0) continue;
    groups.push({ ids, firsts: [sorted[start]] });
    if (end < sorted.length) seen = seen ? seen.union(ids) : ids;
  }
  return groups;
}

/** The pieces into which two ways of dividing the same ids cut them. */
function overlaid(groups: IdGroup<Bitmap>[], others: IdGroup<Bitmap>[]): IdGroup<Bitmap>[] {
  const total = groups.reduce((sum, { ids }) => sum + ids.size, 0);
  if (groups.length * others.length * IDS_PER_INTERSECTION <= total) {
    return groups.flatMap(({ ids, firsts }) =>
      others
        .map((other) => ({ ids: ids.intersection(other.ids), firsts: [...firsts, ...other.firsts] }))
        .filter((piece) => piece.ids.size > 0),
    );
  }
  checkRowCount(total);
  const otherOf = new Map<number, IdGroup>();
  for (const other of others) for (const id of other.ids.toArray()) otherOf.set(id, other);
  return groups.flatMap(({ ids, firsts }) => {
    const pieces = new Map<IdGroup, number[]>();
    for (const id of ids.toArray()) {
      const other = otherOf.get(id) as IdGroup;
      if (!pieces.get(other)?.push(id)) pieces.set(other, [id]);
    }
    return [...pieces].map(([other, members]) => ({ ids: Bitmap.from(members), firsts: [...firsts, ...other.firsts] }));
  });
}

/** Has each id once for each combination of `keys` that it occurs with. There is at least one order. */
export function groupById(sets: Sets, keys: Value[][], orders: RowOrder[]): IdGroup[] {
  const { groupOf, firsts } = groupRows([...keys, sets.map((set) => set === null)], sets.length);
  const members = firsts.map((): number[] => []);
  for (let row = 0; row < sets.length; row++) members[groupOf[row]].push(row);
  return members.flatMap((rows): IdGroup[] => {
    if (sets[rows[0]] !== null) return orders.map((order) => byFirstRow(rows, sets, order)).reduce(overlaid);
    return [{ ids: null, firsts: orders.map((order) => rows.toSorted(order)[0]) }];
  });
}
