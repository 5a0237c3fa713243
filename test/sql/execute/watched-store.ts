import { fileStore } from "../../../dist/node.js";

/** A store that notes what its host is asked for. */
export function watchedStore(folder) {
  const store = fileStore(folder);
  const seen = { pieces: 0, folders: [] };
  const host = {
    async scratchSpace() {
      const space = await store.host.scratchSpace();
      seen.folders.push(space.folder);
      return space;
    },
    async queryThreads(...args) {
      const threads = await store.host.queryThreads(...args);
      while (threads && !threads.warm(0)) await new Promise((resolve) => setTimeout(resolve, 10));
      const stream = threads?.stream.bind(threads);
      const counted = (...request) => stream(...request).on("end", () => seen.pieces++);
      return threads && Object.assign(threads, { stream: counted });
    },
  };
  return { store: { ...store, host }, seen };
}
