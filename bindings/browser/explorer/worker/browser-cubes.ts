// The cubes that this browser keeps. Each has a store of its own, so that deleting it leaves none of its ids behind.
// A replacement is built in a newer store, and counts from its first commit. Only then is the older store deleted.
import { open } from "../../../../src/database/index.ts";
import { foldName } from "../../../../src/values/names.ts";
import { indexedDbStore } from "../../indexed-db-store.ts";
import { cubesIn, type DamagedCube, type ExploredCube } from "../backend/protocol.ts";
import { infoOf } from "./databases.ts";

/** `triecube:explorer.STAMP:NAME`. A store of format 1 has no stamp. */
const DATABASE_NAME = /^triecube:(explorer(?:\.(\d+))?:(.*))$/s;

interface CubeStore {
  store: string;
  stamp: number;
  name: string;
}

/** The stores in which this Worker has looked for the files of builds whose tab was closed. */
const swept = new Set<string>();

/** Newest first. */
async function listStores(): Promise<CubeStore[]> {
  try {
    return (await indexedDB.databases())
      .flatMap((database) => {
        const [, store, stamp = 0, name] = DATABASE_NAME.exec(database.name ?? "") ?? [];
        return store ? { store, stamp: Number(stamp), name } : [];
      })
      .sort((a, b) => b.stamp - a.stamp);
  } catch (error) {
    const remedy = "Let this site store data, or build the cube with triecube build and open it with triecube ui.";
    throw new Error(`This browser does not let the page use IndexedDB (${(error as Error).message}). ${remedy}`);
  }
}

const storesOf = async (name: string): Promise<CubeStore[]> =>
  (await listStores()).filter((each) => each.name === foldName(name));

export function deleteStore(store: string): Promise<void> {
  const request = indexedDB.deleteDatabase(`triecube:${store}`);
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve();
    request.onerror = () => reject(request.error);
  });
}

const lockOf = (name: string): string => `triecube-explorer:${foldName(name)}`;

/** Runs `work` while no other tab changes the cube. A page on plain HTTP has no locks, and relies on commits alone. */
export async function exclusively<Result>(name: string, work: () => Promise<Result>, signal?: AbortSignal) {
  return navigator.locks ? navigator.locks.request(lockOf(name), { signal }, work) : work();
}

/** The newest store that holds a commit, or that cannot be read. */
export async function findBrowserCube(
  name: string,
): Promise<{ store: string; cube: ExploredCube | DamagedCube } | undefined> {
  for (const { store } of await storesOf(name)) {
    const cube = await infoOf(store).then(
      (info): ExploredCube | undefined => cubesIn(store, info)[0],
      (error): DamagedCube => ({ name, cause: error.message }),
    );
    if (cube) return { store, cube };
  }
  return undefined;
}

export async function newStore(name: string): Promise<string> {
  const [newest] = await storesOf(name);
  return `explorer.${Math.max(Date.now(), (newest?.stamp ?? 0) + 1)}:${foldName(name)}`;
}

/** Deletes a cube's stores but `kept`. The oldest goes first, so that none that was replaced can come back. */
export async function deleteStores(name: string, kept?: string): Promise<void> {
  for (const { store } of (await storesOf(name)).reverse()) if (store !== kept) await deleteStore(store);
}

export const deleteBrowserCube = (name: string): Promise<void> => exclusively(name, () => deleteStores(name));

/** Deletes what builds left when their tabs were closed. */
async function sweep(name: string): Promise<void> {
  const found = await findBrowserCube(name);
  if (found && "cause" in found.cube) return;
  await deleteStores(name, found?.store);
  if (!found || swept.has(found.store)) return;
  swept.add(found.store);
  await (await open(indexedDbStore(found.store))).vacuum({ keep: 0, keepUnfinished: 0 });
}

export async function listBrowserCubes(): Promise<(ExploredCube | DamagedCube)[]> {
  const cubes: (ExploredCube | DamagedCube)[] = [];
  for (const name of new Set((await listStores()).map((each) => each.name).sort())) {
    // A sweep that fails, as on a full disk, must not hide the cube.
    await navigator.locks?.request(lockOf(name), { ifAvailable: true }, (lock) => lock && sweep(name)).catch(() => {});
    const found = await findBrowserCube(name);
    if (found) cubes.push(found.cube);
  }
  return cubes;
}
