/** Items `start` to `end - 1` of the old list, or an item that it lacks. */
export type ListChange<Item> = { start: number; end: number } | { item: Item };

/** How many old items in a row may be gone before the rest are no longer found at a glance. */
const LOOKAHEAD = 64;

/**
 * Spells `items` in terms of `old`. Most are the same objects in the same order, which takes one comparison each. Only
 * the others are compared by `keyOf`, as copies that came back from a worker must be.
 */
export function diffLists<Item>(
  old: readonly Item[],
  items: readonly Item[],
  keyOf: (item: Item) => string,
): ListChange<Item>[] {
  const changes: ListChange<Item>[] = [];
  const passed = new Map<string, number>();
  let next = 0;
  const passTo = (end: number): void => {
    for (; next < end; next++) passed.set(keyOf(old[next]), next);
  };
  for (let at = 0; at < items.length; ) {
    const ahead = old.slice(next, next + LOOKAHEAD).indexOf(items[at]);
    if (ahead < 0) changes.push({ item: items[at++] });
    else {
      passTo(next + ahead);
      const start = next;
      for (; at < items.length && old[next] === items[at]; at++) next++;
      changes.push({ start, end: next });
    }
  }
  passTo(old.length);
  return changes.map((change) => {
    const start = "item" in change ? passed.get(keyOf(change.item)) : undefined;
    return start === undefined ? change : { start, end: start + 1 };
  });
}
