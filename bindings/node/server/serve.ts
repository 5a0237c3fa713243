import { TriecubeError } from "../../../src/errors.ts";
import type { Store } from "../../../src/store/store.ts";
import { openStore } from "../open-store.ts";
import type { ServeOptions } from "./options.ts";
import type { StoreServer } from "./server.ts";

/** Serves a store, or the folder or URL of one, over PostgreSQL's protocol and HTTP. Its code loads on first use. */
export async function serve(store: Store | string, options: ServeOptions = {}): Promise<StoreServer> {
  if (typeof store !== "string" && typeof store?.read !== "function") {
    throw new TriecubeError("INVALID_ARGUMENT", 'serve takes a store, such as fileStore("./store"), or its path.');
  }
  return (await import("./server.ts")).startServer(typeof store === "string" ? await openStore(store) : store, options);
}
