// Finds and reads manifests. Vacuum deletes them oldest first, so a version that still exists and has no successor
// is the newest.
import { TriecubeError } from "../errors.ts";
import { damagedFile, ignoreMissingFile, isMissingFile, missingFile } from "./file-errors.ts";
import { keptManifestPath, manifestPath, POINTER_PATH, VERSIONS_FOLDER, versionsAmong } from "./layout.ts";
import type { Snapshot, Stamp } from "./manifest.ts";
import { decodeManifest, decodeStamp, HEADER_LENGTH, idInHeader, type ManifestFile } from "./manifest-file.ts";
import type { Store } from "./store.ts";

const HEADER_RANGE = { offset: 0, length: HEADER_LENGTH };

const BEFORE_FIRST_COMMIT: Snapshot<never> = {
  version: 0,
  id: "",
  time: 0,
  action: "",
  ancestors: [],
  condemned: [],
  dictionaries: new Map(),
  cubes: new Map<string, never>(),
  lists: new Map(),
};

/** The versions that have a manifest, ascending. */
export async function listVersions(store: Store): Promise<number[]> {
  return versionsAmong(await store.list(`${VERSIONS_FOLDER}/`));
}

async function readManifestAt(store: Store, path: string, version: number): Promise<ManifestFile | undefined> {
  const bytes = await store.read(path);
  const manifest = bytes && decodeManifest(store, path, bytes);
  if (!manifest || manifest.record.version === version) return manifest;
  throw damagedFile(store, path, `it holds version ${manifest.record.version}`);
}

/** Gives `undefined` if the version has no manifest. */
export const readManifest = (store: Store, version: number): Promise<ManifestFile | undefined> =>
  readManifestAt(store, manifestPath(version), version);

/** As `readManifest`, but it also finds one that a vacuum has set aside. */
export async function readKeptManifest(store: Store, version: number): Promise<ManifestFile | undefined> {
  return (await readManifest(store, version)) ?? readManifestAt(store, keptManifestPath(version), version);
}

/** The id of the commit that holds a version's number. */
export async function idOfVersion(store: Store, version: number): Promise<string | undefined> {
  const header = await store.read(manifestPath(version), HEADER_RANGE);
  return header && idInHeader(header);
}

/** Whether the next version's manifest exists. */
export async function hasSuccessor(store: Store, { version }: Stamp): Promise<boolean> {
  return (await store.size(manifestPath(version + 1))) !== undefined;
}

/** Whether nothing was committed after `stamp`, in two small requests whose order matters. */
export async function isNewest(store: Store, stamp: Stamp): Promise<boolean> {
  if (stamp.version === 0) return (await listVersions(store)).length === 0;
  return !(await hasSuccessor(store, stamp)) && (await idOfVersion(store, stamp.version)) === stamp.id;
}

async function readPointer(store: Store): Promise<Stamp | undefined> {
  const bytes = await store.read(POINTER_PATH);
  try {
    return bytes && decodeStamp(store, POINTER_PATH, bytes);
  } catch (error) {
    // A store that lists can do without the pointer, and its next commit mends it.
    if (store.readOnly) throw error;
    return undefined;
  }
}

/** Reads the version that `find` names, asking again when a vacuum removes it in between. */
async function readFound<State>(
  store: Store,
  known: Snapshot<State> | undefined,
  find: () => Promise<number>,
): Promise<Snapshot<State>> {
  for (let missing = -1; ; ) {
    const version = await find();
    if (version === 0) return BEFORE_FIRST_COMMIT;
    try {
      const manifest = await readManifest(store, version);
      if (!manifest) throw missingFile(store, manifestPath(version));
      return await manifest.load(known);
    } catch (error) {
      if (version === missing || !isMissingFile(error)) throw error;
    }
    missing = version;
  }
}

async function followPointer<State>(store: Store, known?: Snapshot<State>): Promise<Snapshot<State>> {
  if (known && (await readPointer(store))?.id === known.id) return known;
  return readFound(store, known, async () => {
    const pointer = await readPointer(store);
    if (pointer) return pointer.version;
    throw new TriecubeError("NOT_FOUND", `${store.location} has no ${POINTER_PATH}. Give the URL of a store's folder.`);
  });
}

/** The newest snapshot, which is `known` itself if that still is the newest. */
export async function readNewest<State>(store: Store, known?: Snapshot<State>): Promise<Snapshot<State>> {
  if (store.readOnly) return followPointer(store, known);
  if (known && (await isNewest(store, known))) return known;
  const pointer = await readPointer(store);
  if (pointer && !(await hasSuccessor(store, pointer))) {
    const manifest = await readManifest(store, pointer.version);
    const snapshot = manifest?.record.id === pointer.id && (await manifest.load(known).catch(ignoreMissingFile));
    if (snapshot) return snapshot;
  }
  // The pointer may lag but never leads, so a listing that ends before it means that a manifest was lost.
  return readFound(store, known, async () => Math.max((await listVersions(store)).at(-1) ?? 0, pointer?.version ?? 0));
}

/** Aims the pointer at a version or, since a slow writer may overwrite a faster one's, at whatever followed it. */
export async function movePointer(store: Store, snapshot: Snapshot): Promise<void> {
  for (let target = snapshot; ; target = await readNewest(store, target)) {
    const header = await store.read(manifestPath(target.version), HEADER_RANGE);
    if (header) await store.replace(POINTER_PATH, header);
    if (await isNewest(store, target)) return;
  }
}
