// What one version of a whole store holds. manifest-file.ts turns it into bytes.
import type { BlockRef } from "./blocks.ts";
import { toHex } from "./layout.ts";
import type { PagedList } from "./paged-list.ts";

/** One block file of a list of keys or numbers. */
export interface ListPart {
  path: string;
  /** The block that lists the others. */
  index: BlockRef;
  count: number;
  bytes: number;
}

/** Sorted keys that hold the ids following those of the run before. */
export interface Run {
  /** How many ids it has, those of removed keys included. */
  size: number;
  keys: ListPart[];
  /** In a merged run, each rank's id and each id's rank, counted from the run's first. Elsewhere the two are equal. */
  permutation?: { ids: ListPart[]; ranks: ListPart[] };
  /** Once some keys are removed but not all, the ids of the others. The permutation then counts only those. */
  spans?: ListPart;
}

/** A global dictionary, as the manifest describes it. */
export interface DictionaryState {
  keyType: string;
  size: number;
  /** In id order. */
  runs: Run[];
  /** How its first `surveyed` keys spell ids, where not canonically. */
  idForms?: { surveyed: number; forms: string[] };
  /** How many of its first ids keep their values though no row uses them. All of them by default. */
  pinned?: number | "all";
  /** Its size when unused values were last looked for. */
  checked?: number;
  /** The version in which values were last erased from it. */
  erasedAt?: number;
}

/**
 * What a commit decides. A cube's state is a JSON object, whose values may also be `PagedList`s. Those and its arrays
 * are its lists, and hold objects or arrays. Any object within them whose `file` or `path` is a data file keeps that file.
 */
export interface Contents<State = unknown> {
  dictionaries: ReadonlyMap<string, DictionaryState>;
  cubes: ReadonlyMap<string, State>;
}

/** The days of a cube that a commit took out: the first and last, or all. */
export type RemovedDays = [cube: string, days: [first: number, last: number] | "all"];

/** What this layer reads of a cube's state, beside its lists. */
export interface CubeMarks {
  published?: true;
  /** `version` is the last that had the days. */
  removals?: { version: number; days: RemovedDays[1] }[];
}

/** Which commit a manifest or the pointer stands for. */
export interface Stamp {
  /** 0 before the first commit. */
  version: number;
  /** Random, so that a writer knows its own commit. */
  id: string;
}

/** What a commit changed, which is all that a vacuum needs to know of most versions. */
export interface CommitRecord extends Stamp {
  /** When it was committed, in milliseconds since 1970 by the writer's clock. */
  time: number;
  /** The files that the version before needed and this one does not, with their sizes. Absent in format 1. */
  released?: [path: string, bytes: number][];
  /** Absent in format 1. */
  removed?: RemovedDays[];
}

/** One version of a store. It never changes. */
export interface Snapshot<State = unknown> extends Contents<State>, CommitRecord {
  /** What the commit did, in a word. */
  action: string;
  /** The ids of the latest earlier versions, newest first. */
  ancestors: string[];
  /** The fence: files that a vacuum is deleting, which no commit may bring into use. */
  condemned: string[];
  /** The size of its files, and of those that were released since the last vacuum. Absent in format 1. */
  bytes?: { live: number; released: number };
  /** Its lists as they are stored, by the names that `listsOf` gives them. */
  lists: ReadonlyMap<string, PagedList<object>>;
}

/** A commit's id. */
export const newCommitId = (): string => toHex(crypto.getRandomValues(new Uint8Array(8)));

/** Every file of a dictionary. */
export function partsOf({ runs }: Pick<DictionaryState, "runs">): ListPart[] {
  return runs.flatMap(({ keys, permutation, spans = [] }) => [keys, ...Object.values(permutation ?? {}), spans].flat());
}
