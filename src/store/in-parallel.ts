/** Enough requests in flight to hide a remote store's latency, and few enough for any limit on open files. */
const REQUESTS_IN_FLIGHT = 16;

/** Maps items, a few at a time. After a failure it starts no more, and waits for those under way. */
export async function inParallel<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
  width = REQUESTS_IN_FLIGHT,
): Promise<Result[]> {
  const all = [...items];
  // Leaving a loop over a generator closes it for the other lanes too.
  const queue = (function* () {
    yield* all.entries();
  })();
  const results: Result[] = [];
  const lanes = Array.from({ length: Math.min(width, all.length) }, async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  });
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
  return results;
}
