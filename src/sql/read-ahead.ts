/** Reads the first item now, so that a failure to start shows now. The result gives that item and all the rest. */
export async function readAhead<Item>(items: AsyncIterable<Item>): Promise<AsyncIterable<Item>> {
  const iterator = items[Symbol.asyncIterator]();
  const first = [await iterator.next()];
  // A generator would not pass on a `return` that came before its first item was taken.
  const resumed: AsyncIterator<Item> = {
    next: async () => first.pop() ?? iterator.next(),
    return: async () => iterator.return?.() ?? { done: true, value: undefined },
  };
  return { [Symbol.asyncIterator]: () => resumed };
}
