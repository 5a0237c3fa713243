// What passes between the page and whatever answers it: a Worker, or `triecube serve`.
import type {
  CubeInfo,
  FunnelOptions,
  InputOptions,
  MembersOptions,
  Model,
  RetentionOptions,
  StoreInfo,
} from "../../../../src/database/index.ts";

/** A value as the server's JSON has it. */
export type Cell = null | string | number | boolean | Cell[];

export interface Answer<Row = Record<string, Cell>> {
  columns: { name: string; type: string }[];
  rows: Row[];
  /** The statements that an analysis ran. */
  sql?: string;
  note?: string;
  /** Whether the query has more rows than its `limit`. */
  isCut?: boolean;
  /** A Worker gives a preview its plan, and a time that leaves out the Worker's own start. */
  plan?: string;
  milliseconds?: number;
}

export type PageQuestion =
  | { call: "query"; sql: string }
  /** A user's own query, which may be slow or have any number of rows. */
  | { call: "preview"; sql: string; limit: number }
  | { call: "retention"; options: RetentionOptions }
  | { call: "funnel"; options: FunnelOptions };

export type CsvRequest = { call: "query"; sql: string } | { call: "members"; options: MembersOptions };

/** Answers for the cubes of a store. Each call rejects soon after its signal aborts. */
export interface PageBackend {
  answer(store: string, question: PageQuestion, signal: AbortSignal): Promise<Answer>;
  csv(store: string, request: CsvRequest, signal: AbortSignal): Promise<Blob>;
  /** Gives nothing if the page's host has no store. */
  servedInfo(): Promise<StoreInfo | undefined>;
}

/** The store of the page's host. Any other name is that of a store in IndexedDB. */
export const SERVED = "served";

export interface ExploredCube extends CubeInfo {
  store: string;
  version: number;
  dictionaries: StoreInfo["dictionaries"];
}

/** A cube of this browser that cannot be opened. */
export interface DamagedCube {
  name: string;
  cause: string;
}

export const cubesIn = (store: string, { cubes, version, dictionaries }: StoreInfo): ExploredCube[] =>
  cubes.map((cube) => ({ ...cube, store, version, dictionaries }));

/** `path` has the folders that the file was dropped with. */
export interface ChosenFile {
  file: File;
  path: string;
}

export interface ReadSettings extends InputOptions {
  zone?: string;
  maxBadRows?: number;
  allowRepeats?: boolean;
}

export interface Inspection {
  model: Model<never>;
  columns: { name: string; type: string; examples: string[] }[];
  unreadable: string[];
}

export interface BuildRequest {
  name: string;
  files: ChosenFile[];
  settings: ReadSettings;
  /** For a cube that is new or replaced. Without it, the model is inferred. */
  model?: Model<never>;
  /** Without it, the rows join those of any cube of that name. */
  replace: boolean;
}
