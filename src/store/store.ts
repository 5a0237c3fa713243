/** A span of a file, in bytes. */
export interface ByteRange {
  offset: number;
  length: number;
}

/** A file that a listing found. */
export interface StoredFile {
  path: string;
  size: number;
  /** Milliseconds since 1970, by the store's clock. */
  modified: number;
}

/** A place for immutable files. Paths are relative, with `/` between their parts. */
export interface Store {
  /** The folder or URL, for messages. */
  readonly location: string;
  /** Reads a file or a range of it, which is cut at the file's end. Gives `undefined` if there is no such file. */
  read(path: string, range?: ByteRange): Promise<Uint8Array | undefined>;
  /** Gives `undefined` if there is no such file. */
  size(path: string): Promise<number | undefined>;
  /** Writes the parts as one file, whole and durably or not at all. Gives `false` if the path is taken. */
  create(path: string, parts: readonly Uint8Array[]): Promise<boolean>;
  /** Every file under a folder, such as `"data/"`. */
  list(prefix: string): Promise<StoredFile[]>;
  /** Does nothing if there is no such file. */
  delete(path: string): Promise<void>;
}
