export { fileSource } from "./file-source.ts";
export { type FileStoreOptions, fileStore } from "./file-store.ts";
export { openStore } from "./open-store.ts";
