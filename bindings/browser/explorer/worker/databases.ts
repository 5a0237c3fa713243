// The databases that a Worker has open.
import { type Database, open, type StoreInfo } from "../../../../src/database/index.ts";
import { httpStore } from "../../../../src/store/http-store.ts";
import { POINTER_PATH } from "../../../../src/store/layout.ts";
import { indexedDbStore } from "../../indexed-db-store.ts";
import { SERVED } from "../backend/protocol.ts";

/** Each has a cache of its own, so only those last used are kept. */
const MOST_OPEN = 3;

const served = httpStore(new URL("store/", location.href));
const databases = new Map<string, Promise<Database>>();
const infos = new Map<string, StoreInfo>();

const openStore = (store: string): Promise<Database> => open(store === SERVED ? served : indexedDbStore(store));

export function databaseOf(store: string): Promise<Database> {
  const database = databases.get(store) ?? openStore(store);
  databases.delete(store);
  databases.set(store, database);
  if (databases.size > MOST_OPEN) databases.delete([...databases.keys()][0]);
  return database;
}

/** Reads the segments' directories only if there has been a commit since the last call. */
export async function infoOf(store: string): Promise<StoreInfo> {
  const database = await (databases.get(store) ?? openStore(store));
  const known = infos.get(store);
  if (known?.version === (await database.snapshot()).version) return known;
  const info = await database.info();
  infos.set(store, info);
  return info;
}

export async function servedInfo(): Promise<StoreInfo | undefined> {
  return infos.has(SERVED) || (await served.read(POINTER_PATH)) ? infoOf(SERVED) : undefined;
}
