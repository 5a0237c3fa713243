import { TriecubeError } from "../../src/errors.ts";
import { failedOperation } from "../../src/store/file-errors.ts";
import { checkedPath } from "../../src/store/layout.ts";
import type { Store } from "../../src/store/store.ts";

/** A blob, because a range of one can be read without loading the rest. */
interface FileRecord {
  path: string;
  blob: Blob;
  modified: number;
}

const FILES = "files";

function connect(name: string): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(name, 1);
    request.onupgradeneeded = () => request.result.createObjectStore(FILES, { keyPath: "path" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** A store in the browser's IndexedDB database `triecube:<name>`. Tabs and workers of one origin may share it. */
export function indexedDbStore(name = "default"): Store {
  if (!globalThis.indexedDB) {
    throw new TriecubeError(
      "RUNTIME",
      "This runtime has no IndexedDB. Use memoryStore, or fileStore in Node and Deno.",
    );
  }
  const location = `indexeddb:${name}`;
  let connection: Promise<IDBDatabase> | undefined;

  async function open(): Promise<IDBDatabase> {
    try {
      const database = await connect(`triecube:${name}`);
      // An open connection would block whoever deletes the database.
      database.onversionchange = database.onclose = () => {
        database.close();
        connection = undefined;
      };
      return database;
    } catch (error) {
      connection = undefined;
      throw error;
    }
  }

  /** Gives the request's result once its transaction has committed. */
  async function transact<Result>(mode: IDBTransactionMode, ask: (files: IDBObjectStore) => IDBRequest<Result>) {
    connection ??= open();
    const transaction = (await connection).transaction(FILES, mode, { durability: "strict" });
    const request = ask(transaction.objectStore(FILES));
    return new Promise<Result>((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  }

  async function attempt<Result>(verb: string, path: string, work: () => Promise<Result>): Promise<Result> {
    checkedPath(path);
    return work().catch((error) => {
      const remedy = error?.name === "QuotaExceededError" ? "Free some of this site's storage and try again." : "";
      throw failedOperation(verb, `${location}/${path}`, error, remedy);
    });
  }

  const find = (path: string) => transact<FileRecord | undefined>("readonly", (files) => files.get(path));
  const write = (method: "add" | "put", path: string, parts: readonly Uint8Array[]) =>
    transact("readwrite", (files) =>
      files[method]({ path, blob: new Blob(parts as Uint8Array<ArrayBuffer>[]), modified: Date.now() }),
    );

  return {
    location,
    read: (path, range) =>
      attempt("read", path, async () => {
        const blob = (await find(path))?.blob.slice(range?.offset, range && range.offset + range.length);
        return blob && new Uint8Array(await blob.arrayBuffer());
      }),
    size: (path) => attempt("read", path, async () => (await find(path))?.blob.size),
    create: (path, parts) =>
      attempt("write", path, () =>
        write("add", path, parts).then(
          () => true,
          (error) => (error?.name === "ConstraintError" ? false : Promise.reject(error)),
        ),
      ),
    replace: (path, bytes) => attempt("write", path, async () => void (await write("put", path, [bytes]))),
    list: (prefix) =>
      attempt("list", prefix, async () => {
        const range = IDBKeyRange.bound(prefix, `${prefix}\uffff`);
        const records = await transact<FileRecord[]>("readonly", (files) => files.getAll(range));
        return records.map(({ path, blob, modified }) => ({ path, size: blob.size, modified }));
      }),
    delete: (path) => attempt("delete", path, () => transact("readwrite", (files) => files.delete(path))),
  };
}
