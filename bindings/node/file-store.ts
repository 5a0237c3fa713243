import { resolve } from "node:path";
import { TriecubeError } from "../../src/errors.ts";
import type { Store } from "../../src/store/store.ts";
import { folderStore } from "./folder-store.ts";
import { nodeHost } from "./host.ts";

/** Settings of `fileStore`. */
export interface FileStoreOptions {
  /** `false` skips `fsync`, for scratch data that need not survive a power cut. */
  durable?: boolean;
}

/** A store in a folder, which is made at the first write. Any number of processes may use it at once. */
export function fileStore(folder: string, { durable = true }: FileStoreOptions = {}): Store {
  if (typeof folder !== "string" || folder === "") {
    throw new TriecubeError("INVALID_ARGUMENT", 'fileStore needs the path of a folder, such as "./store".');
  }
  return { ...folderStore(resolve(folder), durable ? "all" : "none"), host: nodeHost };
}
