export { type FileStoreOptions, fileStore } from "./file-store.ts";
export { openStore } from "./open-store.ts";
