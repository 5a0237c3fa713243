import { concatBytes } from "./concat.ts";
import { checkedPath } from "./layout.ts";
import type { Store } from "./store.ts";

const LOCATION = "memory:";

/** Whether a store's files take this process's memory. */
export const isInMemory = ({ location }: Store): boolean => location === LOCATION;

/** A new, empty store that lives as long as the returned object. */
export function memoryStore(): Store {
  const files = new Map<string, { bytes: Uint8Array; modified: number }>();
  const write = (path: string, parts: readonly Uint8Array[]): void => {
    files.set(checkedPath(path), { bytes: concatBytes(parts), modified: Date.now() });
  };
  return {
    location: LOCATION,
    // A copy, so that the reader may change or transfer it.
    read: async (path, range) => files.get(path)?.bytes.slice(range?.offset, range && range.offset + range.length),
    size: async (path) => files.get(path)?.bytes.length,
    async create(path, parts) {
      if (files.has(path)) return false;
      write(path, parts);
      return true;
    },
    replace: async (path, bytes) => write(path, [bytes]),
    list: async (prefix) =>
      [...files]
        .filter(([path]) => path.startsWith(prefix))
        .map(([path, { bytes, modified }]) => ({ path, size: bytes.length, modified })),
    delete: async (path) => void files.delete(path),
  };
}
