/** Enough requests in flight to hide a remote store's latency, and few enough for any limit on open files. */
const REQUESTS_IN_FLIGHT = 16;

/** Runs `work` on every item, a few at a time. After a failure it starts no more, and waits for those under way. */
export async function inParallel<Item>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<unknown>,
  width = REQUESTS_IN_FLIGHT,
): Promise<void> {
  // Leaving a loop over a generator closes it for the other lanes too.
  const queue = (function* () {
    yield* items;
  })();
  const lanes = Array.from({ length: width }, async () => {
    for (const item of queue) await work(item);
  });
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
}
