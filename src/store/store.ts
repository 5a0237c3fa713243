import type { CubeExports } from "../kernel/generated/cube.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { ThreadExecutor } from "../runtime/executor.ts";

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

/** What another thread or process needs to open the same store. It is plain JSON and holds no credentials. */
export type StoreAddress =
  { kind: "file"; folder: string; durable: boolean } | { kind: "s3"; url: string; endpoint?: string; region?: string };

/** A folder of a store that one build or query has to itself, for what does not fit in memory. */
export interface ScratchSpace {
  store: Store;
  folder: string;
}

/** A scratch space that its user removes. */
export interface OwnedSpace extends ScratchSpace {
  remove(): Promise<void>;
}

/** Lends the queries of a store what the portable code cannot reach by itself. */
export interface QueryHost {
  scratchSpace(): Promise<OwnedSpace>;
  /** Threads beside the calling one, which read `store` within a part of `memory`. */
  queryThreads(store: Store, memory: number, workers: number | undefined): Promise<ThreadExecutor | undefined>;
  /** A kernel for cuboids whose memory other threads share, if there are cores for any. */
  sharedKernel?(workers: number | undefined): Promise<Kernel<CubeExports> | undefined>;
}

/** A place for immutable files. Paths are relative, with `/` between their parts. */
export interface Store {
  /** The folder or URL, for messages. */
  readonly location: string;
  /** Absent when only this thread can reach the store. */
  readonly address?: StoreAddress;
  /** Without it, queries use one thread, and take passes in place of spilling. */
  readonly host?: QueryHost;
  /** Whether `read` and `size` are all that it can do. */
  readonly readOnly?: boolean;
  /**
   * Reads a file or a range of it, which is cut at the file's end. Gives `undefined` if there is no such file. A store
   * may use `allocate` for the bytes.
   */
  read(path: string, range?: ByteRange, allocate?: (length: number) => Uint8Array): Promise<Uint8Array | undefined>;
  /** Gives `undefined` if there is no such file. */
  size(path: string): Promise<number | undefined>;
  /** Writes the parts as one file, whole and durably or not at all. Gives `false` if the path is taken. */
  create(path: string, parts: readonly Uint8Array[]): Promise<boolean>;
  /** Writes or overwrites a file, so that a reader sees the old bytes or the new. Only one small pointer needs it. */
  replace(path: string, bytes: Uint8Array): Promise<void>;
  /** Every file under a folder, such as `"data/"`. */
  list(prefix: string): Promise<StoredFile[]>;
  /** Does nothing if there is no such file. */
  delete(path: string): Promise<void>;
}
