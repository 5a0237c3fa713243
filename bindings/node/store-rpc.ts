// Lends a store to another thread, so that any store serves it: one in memory, one whose credentials were options, or
// a user's own. Bytes travel as ArrayBuffers of their own: cloning a typed array copies the whole buffer that it views,
// and in Deno takes hundreds of times its size.
import { concatBytes } from "../../src/store/concat.ts";
import type { ByteRange, Store, StoredFile } from "../../src/store/store.ts";
import { type Rpc, transferring } from "./rpc.ts";

interface FileContents {
  path: string;
  bytes: ArrayBuffer;
}

export type StoreMethods = {
  readFile(request: { path: string; range?: ByteRange }): Promise<ArrayBuffer | undefined>;
  fileSize(path: string): Promise<number | undefined>;
  createFile(file: FileContents): Promise<boolean>;
  replaceFile(file: FileContents): Promise<void>;
  listFiles(prefix: string): Promise<StoredFile[]>;
  deleteFile(path: string): Promise<void>;
};

/** The lender's methods. */
export function storeMethods(store: Store): StoreMethods {
  return {
    async readFile({ path, range }) {
      const bytes = await store.read(path, range);
      const buffer = bytes && new Uint8Array(bytes).buffer;
      return buffer && transferring(buffer, [buffer]);
    },
    fileSize: (path) => store.size(path),
    createFile: ({ path, bytes }) => store.create(path, [new Uint8Array(bytes)]),
    replaceFile: ({ path, bytes }) => store.replace(path, new Uint8Array(bytes)),
    listFiles: (prefix) => store.list(prefix),
    deleteFile: (path) => store.delete(path),
  };
}

function contents(path: string, parts: readonly Uint8Array[]): FileContents {
  const bytes = concatBytes(parts).buffer;
  return transferring({ path, bytes }, [bytes]);
}

/** The borrower's store. */
export function remoteStore(
  rpc: Pick<Rpc<StoreMethods>, "call">,
  { location, readOnly }: Pick<Store, "location" | "readOnly">,
): Store {
  return {
    location,
    readOnly,
    async read(path, range) {
      const buffer = await rpc.call("readFile", { path, range });
      return buffer && new Uint8Array(buffer);
    },
    size: (path) => rpc.call("fileSize", path),
    create: (path, parts) => rpc.call("createFile", contents(path, parts)),
    replace: (path, bytes) => rpc.call("replaceFile", contents(path, [bytes])),
    list: (prefix) => rpc.call("listFiles", prefix),
    delete: (path) => rpc.call("deleteFile", path),
  };
}
