// What a manifest keeps of each cube. docs/format/cube-state.md describes the fields.
import type { StoredLookup } from "../../cube/build/extract/stored-lookup.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { entryOf } from "../../cube/segment/directory.ts";
import type { DayRange, SegmentEntry } from "../../cube/segment/segment.ts";
import { TriecubeError } from "../../errors.ts";
import type { BlockRef } from "../../store/blocks.ts";
import type { Contents } from "../../store/manifest.ts";
import { PagedList } from "../../store/paged-list.ts";
import type { Snapshots } from "../../store/snapshots.ts";
import { foldName, suggestion } from "../../values/names.ts";
import type { DaySelection } from "./days.ts";
import type { LogState } from "./offsets.ts";

/** Where the sample of a file's rows is. */
export interface StoredSample {
  /** Set once a replace has taken out all the rows. */
  gone?: true;
  file: string;
  block: BlockRef;
}

/** What a receipt is called once its file's name, which held an id, has been erased. */
export const ERASED_NAME = "(a file whose name was erased)";

/** Says that a file's rows were loaded. */
export interface Receipt {
  name: string;
  /** The length of the content, unzipped. */
  bytes: number;
  hash: string;
  /** The file's size and its ETag, or the like. While they stay the same, the file need not be read to be known. */
  version?: string;
  sample?: StoredSample;
  /** The days on which the cube still holds rows of the file, or what replaced them. */
  days: DayRange[];
  undated: boolean;
  /**
   * Set once some of the file's rows are gone: `"replaced"` if others took their place, and `"expired"` while the
   * retention period would take all those again.
   */
  partial?: true | "expired" | "replaced";
}

/** Says where to find rows that were taken out. */
export interface Removal {
  action: "drop" | "replace" | "rebuild" | "restore" | "expire";
  days: DaySelection;
  /** The last version that had the rows. */
  version: number;
}

/** Says that a post with a key was counted: a digest of the key, when it was committed, and its number of rows. */
export type PostKey = [digest: string, time: number, rows: number];

export interface CubeState {
  schema: CubeSchema;
  segments: SegmentEntry[];
  /** The newest copy of each lookup, by its name. */
  lookups: [name: string, copy: StoredLookup][];
  receipts: PagedList<Receipt>;
  /** How far its streams have read. */
  logs?: LogState[];
  /** The keys of the latest posts, oldest first. */
  postKeys?: PagedList<PostKey>;
  /** The latest few, oldest first. */
  removals: Removal[];
  /** The version of the latest erase. */
  erasedAt?: number;
  /** Set in a copy that `publish` made, which cannot be built on. */
  published?: true;
  /** In such a copy, a secret digest of what each file was made from, so that it need not be made again. */
  origins?: { origin: string; file: string }[];
}

/** What every operation on a database works with. */
export interface DatabaseContext {
  snapshots: Snapshots<CubeState>;
  /** The memory budget, in bytes. */
  memory: number;
}

/** Names the cube that an operation is for. */
export interface CubeChoice {
  /** Needed only if the store holds several. */
  cube?: string;
}

export type StoreContents = Contents<CubeState>;

export const cubesOf = ({ cubes }: StoreContents): CubeState[] => [...cubes.values()];

export const countRows = (segments: readonly SegmentEntry[]): number =>
  segments.reduce((sum, { rows }) => sum + rows, 0);

/** The version of the latest erase, or 0. No earlier version may be restored. */
export function lastErasure({ cubes, dictionaries }: StoreContents): number {
  return [...cubes.values(), ...dictionaries.values()].reduce((last, { erasedAt = 0 }) => Math.max(last, erasedAt), 0);
}

/** The dictionaries that users see. A removed cube's stay behind for a restore, and then only to keep their ids taken. */
export function listedDictionaries(contents: StoreContents): StoreContents["dictionaries"] {
  const used = new Set(cubesOf(contents).flatMap(({ schema }) => schema.distinct.map(({ dictionary }) => dictionary)));
  return new Map([...contents.dictionaries].filter(([name, { pinned }]) => pinned !== 0 || used.has(name)));
}

/** The cube of that name or, with no name, the only one. Gives `undefined` if there is none. */
export function findCube(contents: StoreContents, name?: string): CubeState | undefined {
  const cubes = cubesOf(contents);
  if (name !== undefined) return cubes.find(({ schema }) => foldName(schema.name) === foldName(name));
  if (cubes.length <= 1) return cubes[0];
  const names = [...contents.cubes.keys()].join(", ");
  throw new TriecubeError("INVALID_ARGUMENT", `The store holds several cubes: ${names}. Name one with --cube.`);
}

/** As `findCube`, but there must be one. */
export function requireCube(contents: StoreContents, name?: string): CubeState {
  const cube = findCube(contents, name);
  if (cube) return cube;
  const names = [...contents.cubes.keys()];
  if (name === undefined || names.length === 0) {
    throw new TriecubeError("NOT_FOUND", "The store holds no cube. Check its location, or build one first.");
  }
  const help = suggestion(name, names) || ` It holds ${names.join(", ")}.`;
  throw new TriecubeError("NOT_FOUND", `The store holds no cube ${JSON.stringify(name)}.${help}`);
}

/** A cube that has never had rows. */
export function emptyCube(schema: CubeSchema): CubeState {
  return { schema, segments: [], lookups: [], receipts: PagedList.of(), removals: [] };
}

/** The contents with one cube added or changed. */
export function withCube({ cubes, dictionaries }: StoreContents, cube: CubeState): StoreContents {
  const state = { ...cube, segments: cube.segments.map(entryOf) };
  return { dictionaries, cubes: new Map(cubes).set(state.schema.name, state) };
}
