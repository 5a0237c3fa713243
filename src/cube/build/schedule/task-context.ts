import type { ReadRequest, Split, SplitReader } from "../../../input/index.ts";
import type { Store } from "../../../store/store.ts";
import type { Scratch } from "./scratch.ts";

/** What an executor gives its tasks. */
export interface TaskContext {
  store: Store;
  scratch: Scratch;
  read(split: Split, request: ReadRequest): Promise<SplitReader>;
}
