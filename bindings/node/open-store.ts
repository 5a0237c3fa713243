import { TriecubeError } from "../../src/errors.ts";
import { httpStore } from "../../src/store/http-store.ts";
import type { Store, StoreAddress } from "../../src/store/store.ts";
import { fileStore } from "./file-store.ts";
import { nodeHost } from "./host.ts";

/** Opens a folder, an `s3://` URL, an `http(s)://` URL or another store's `address`. S3 keys come from the environment. */
export async function openStore(place: string | StoreAddress): Promise<Store> {
  if (typeof place !== "string") {
    if (place.kind === "file") return fileStore(place.folder, place);
    // Loaded on demand, which keeps the start of a local command short.
    return { ...(await import("../../src/store/s3.ts")).s3Store(place.url, place), host: nodeHost };
  }
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(place)?.[1].toLowerCase();
  if (!scheme) return fileStore(place);
  if (scheme === "s3") return openStore({ kind: "s3", url: place });
  if (scheme === "http" || scheme === "https") return { ...httpStore(place), host: nodeHost };
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `There is no store for ${scheme}:// URLs. Give a folder, an s3:// URL or, to read, an http(s):// URL.`,
  );
}
