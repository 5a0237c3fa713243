// A manifest describes one version of a whole store. docs/format.md gives its bytes.
import { TriecubeError } from "../errors.ts";
import { checksum } from "../kernel/checksum.ts";
import type { BlockRef } from "./blocks.ts";
import { concatBytes } from "./concat.ts";
import { damagedFile } from "./file-errors.ts";
import { toHex } from "./layout.ts";
import type { Store } from "./store.ts";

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
  size: number;
  keys: ListPart[];
  /** In a merged run, each rank's id and each id's rank, counted from the run's first. Elsewhere the two are equal. */
  permutation?: { ids: ListPart[]; ranks: ListPart[] };
}

/** A global dictionary, as the manifest describes it. */
export interface DictionaryState {
  keyType: string;
  size: number;
  /** In id order. */
  runs: Run[];
}

/** What a commit decides. A cube's `state` is any JSON, and `files` is all that the state refers to. */
export interface Contents<State = unknown> {
  dictionaries: ReadonlyMap<string, DictionaryState>;
  cubes: ReadonlyMap<string, { state: State; files: string[] }>;
}

/** Which commit a manifest or the pointer stands for. */
export interface Stamp {
  /** 0 before the first commit. */
  version: number;
  /** Random, so that a writer knows its own commit. */
  id: string;
}

/** One version of a store. It never changes. */
export interface Snapshot<State = unknown> extends Contents<State>, Stamp {
  /** When it was committed, in milliseconds since 1970 by the writer's clock. */
  time: number;
  /** What the commit did, in a word. */
  action: string;
  /** The ids of the latest earlier versions, newest first. */
  ancestors: string[];
  /** The fence: files that a vacuum is deleting, which no commit may bring into use. */
  condemned: string[];
}

/** "TCMF" */
const MAGIC = 0x464d4354;
const FORMAT = 2;
/** The bytes that hold the stamp. The pointer is a copy of them. */
export const HEADER_LENGTH = 32;

/** A commit's id. */
export const newCommitId = (): string => toHex(crypto.getRandomValues(new Uint8Array(8)));

/** Every file of a dictionary. */
export function partsOf({ runs }: DictionaryState): ListPart[] {
  return runs.flatMap(({ keys, permutation }) => [keys, ...Object.values(permutation ?? {})].flat());
}

/** Every data file that the contents need. */
export function filesOf({ dictionaries, cubes }: Contents): Set<string> {
  const parts = [...dictionaries.values()].flatMap(partsOf);
  return new Set([...parts.map(({ path }) => path), ...[...cubes.values()].flatMap(({ files }) => files)]);
}

/** The bytes of a snapshot's manifest. */
export function encodeManifest({ version, id, dictionaries, cubes, ...rest }: Snapshot): Uint8Array {
  const json = JSON.stringify({ ...rest, dictionaries: [...dictionaries], cubes: [...cubes] });
  const body = new TextEncoder().encode(json);
  const bytes = concatBytes([new Uint8Array(HEADER_LENGTH), body]);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, MAGIC, true);
  view.setUint32(4, FORMAT, true);
  view.setBigUint64(8, BigInt(version), true);
  view.setBigUint64(16, BigInt(`0x${id}`));
  view.setUint32(24, checksum(body), true);
  view.setUint32(28, checksum(bytes.subarray(0, 28)), true);
  return bytes;
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The id in a manifest's header, unchecked: enough to tell whether it is a known one. */
export const idInHeader = (bytes: Uint8Array): string => toHex(bytes.subarray(16, 24));

/** Checks the header of a manifest or of the pointer. */
export function decodeStamp(store: Store, path: string, bytes: Uint8Array): Stamp {
  const view = viewOf(bytes);
  if (bytes.length < HEADER_LENGTH || view.getUint32(0, true) !== MAGIC) {
    throw damagedFile(store, path, "it does not start as a triecube manifest does");
  }
  const format = view.getUint32(4, true);
  if (format > FORMAT) {
    throw new TriecubeError(
      "NEWER_FORMAT",
      `${store.location}/${path} has format version ${format}, and this triecube reads up to ${FORMAT}. Upgrade triecube.`,
    );
  }
  if (view.getUint32(28, true) !== checksum(bytes.subarray(0, 28))) {
    throw damagedFile(store, path, "its header fails its checksum");
  }
  return { version: Number(view.getBigUint64(8, true)), id: idInHeader(bytes) };
}

/** Checks and reads a manifest. */
export function decodeManifest<State>(store: Store, path: string, bytes: Uint8Array): Snapshot<State> {
  const stamp = decodeStamp(store, path, bytes);
  const body = bytes.subarray(HEADER_LENGTH);
  if (viewOf(bytes).getUint32(24, true) !== checksum(body)) throw damagedFile(store, path, "it fails its checksum");
  const { dictionaries, cubes, ...rest } = JSON.parse(new TextDecoder().decode(body));
  return { ...rest, ...stamp, dictionaries: new Map(dictionaries), cubes: new Map(cubes) };
}
