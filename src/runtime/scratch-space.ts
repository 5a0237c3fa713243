import type { Store } from "../store/store.ts";

/** A folder of a store that one build or query has to itself, for what does not fit in memory. */
export interface ScratchSpace {
  store: Store;
  folder: string;
}

/** A scratch space that its user removes. */
export interface OwnedSpace extends ScratchSpace {
  remove(): Promise<void>;
}
