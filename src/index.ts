export { Bitmap } from "./bitmap/bitmap.ts";
export { BitmapBuilder } from "./bitmap/builder.ts";
export { type ErrorCode, TriecubeError } from "./errors.ts";
export { type HttpStoreOptions, httpStore } from "./store/http-store.ts";
export { memoryStore } from "./store/memory-store.ts";
export type { ByteRange, Store, StoreAddress, StoredFile } from "./store/store.ts";
