import type { BuildHost } from "./schedule/host.ts";

/** How far a build has come. */
export interface BuildProgress {
  /** Input is read, then its ids are numbered, then its rows are cubed. */
  phase: "read" | "number" | "cube";
  /** The rows that this phase has dealt with. */
  rows: number;
  /** Known once the input has been read. */
  totalRows: number | undefined;
  /** The input that has been read. */
  bytes: number;
  /** Unknown for streams. */
  totalBytes: number | undefined;
}

export interface ExecutionOptions {
  /** Bytes for the whole process, workers included. */
  memory?: number;
  /** How many threads work. By default, small input has one and large input as many as cores and memory allow. */
  workers?: number;
  maxBadRows?: number;
  signal?: AbortSignal;
  onProgress?: (progress: BuildProgress) => void;
  /** By default, the input's. */
  host?: BuildHost;
}

export const DEFAULT_MEMORY = 2 ** 30;
