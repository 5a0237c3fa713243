export { Bitmap } from "./bitmap/bitmap.ts";
export { Bitmap64 } from "./bitmap/bitmap64/bitmap64.ts";
export { BitmapBuilder } from "./bitmap/builder.ts";
export { DictionaryBuilder } from "./dictionary/builder.ts";
export { Dictionary, type DictionaryOptions } from "./dictionary/dictionary.ts";
export type { IdRange, ValueBounds } from "./dictionary/keys/ranges.ts";
export type { KeyInput, KeyInputs, KeyOutput, KeyType, KeyTypes } from "./dictionary/keys/types.ts";
export { PagedDictionary, type PagedDictionaryOptions } from "./dictionary/paged/paged-dictionary.ts";
export { MISSING } from "./dictionary/trie/trie.ts";
export { type ErrorCode, TriecubeError } from "./errors.ts";
export {
  GlobalDictionary,
  type GlobalDictionaryOptions,
  type GlobalKeyType,
} from "./global-dictionary/global-dictionary.ts";
export { setDictionaryMemory } from "./global-dictionary/page-cache.ts";
export type { Utf8Column } from "./kernel/utf8-column.ts";
export { type HttpStoreOptions, httpStore } from "./store/http-store.ts";
export { memoryStore } from "./store/memory-store.ts";
export type { ByteRange, Store, StoreAddress, StoredFile } from "./store/store.ts";
