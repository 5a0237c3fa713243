/** Strings as Arrow lays them out: string `i` is `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`, in UTF-8. */
export interface Utf8Column {
  bytes: Uint8Array;
  /** One more than there are strings. The first need not be 0. */
  offsets: Uint32Array | Int32Array;
}
