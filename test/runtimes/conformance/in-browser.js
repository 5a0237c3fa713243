// The steps in a page or a Worker, on the global that the cube's script sets.
import { inMemory, readStore, writeStore } from "./steps.js";

export const STEPS = {
  inMemory: () => inMemory(triecube),
  async write(name) {
    const store = triecube.indexedDbStore(name);
    const ids = await writeStore(triecube, store, (csv) => new Blob([csv]));
    const files = [];
    for (const { path } of await store.list("")) files.push([path, [...(await store.read(path))]]);
    return { ids, files };
  },
  read: (names) => Promise.all(names.map((name) => readStore(triecube, triecube.httpStore(`/stores/${name}`)))),
};
