import {
  closeSync,
  existsSync,
  fstatSync,
  fsync,
  linkSync,
  openSync,
  read,
  readSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
  writev,
  writevSync,
} from "node:fs";
import { mkdir, readdir, rmdir, unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { isMainThread } from "node:worker_threads";
import { failedOperation } from "../../src/store/file-errors.ts";
import { checkedPath, newFileName } from "../../src/store/layout.ts";
import type { ByteRange, Store, StoredFile } from "../../src/store/store.ts";

/** What a write makes durable before it resolves. */
type Flushing = "all" | "new folders" | "none";

/** Up to this size, a read from the page cache takes less time than a trip to the thread pool. A worker always blocks. */
const LONGEST_BLOCKING_READ = 1 << 18;
/** Linux caches a longer write in huge pages, which a virtual machine can take ten times as long to provide. */
const LONGEST_WRITE = 1 << 18;
/** Node refuses 2 GiB in one call. */
const LONGEST_CALL = 1 << 30;

const REMEDIES: Record<string, string> = {
  ENOSPC: "Free some space and try again.",
  EDQUOT: "Free some space and try again.",
  EACCES: "Check the folder's permissions.",
  EPERM: "Check the folder's permissions, and that its file system has hard links.",
  ENOTSUP: "Use a file system that has hard links.",
  ENOENT: "Check the path, and that folders can be made there.",
  ENOTDIR: "A store is a folder: give the path of one.",
};

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";
const readAsync = promisify(read);
const writeAsync = promisify(writev);
const flush = promisify(fsync);

function ignoreMissing(error: unknown): undefined {
  if (codeOf(error) !== "ENOENT") throw error;
}

/** Unlike a new Uint8Array, these are not zeroed first. */
const rawBytes = (length: number): Uint8Array => new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);

async function readFileRange(file: string, range: ByteRange | undefined, allocate = rawBytes): Promise<Uint8Array> {
  const descriptor = openSync(file, "r");
  try {
    const offset = range?.offset ?? 0;
    let length = range?.length ?? Number.POSITIVE_INFINITY;
    if (length > LONGEST_BLOCKING_READ) length = Math.max(0, Math.min(length, fstatSync(descriptor).size - offset));
    const bytes = allocate(length);
    for (let done = 0; done < length; ) {
      const request = [descriptor, bytes, done, Math.min(length - done, LONGEST_CALL), offset + done] as const;
      const blocks = length <= LONGEST_BLOCKING_READ || !isMainThread;
      const count = blocks ? readSync(...request) : (await readAsync(...request)).bytesRead;
      if (count === 0) return bytes.slice(0, done);
      done += count;
    }
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

/** The same bytes in pieces of the longest write, each a list of views. */
function* inPieces(parts: readonly Uint8Array[]): Generator<[views: Uint8Array[], length: number]> {
  let [views, length] = [[] as Uint8Array[], 0];
  for (const part of parts) {
    for (let done = 0; done < part.length; ) {
      const view = part.subarray(done, done + LONGEST_WRITE - length);
      views.push(view);
      done += view.length;
      length += view.length;
      if (length < LONGEST_WRITE) continue;
      yield [views, length];
      [views, length] = [[], 0];
    }
  }
  if (length > 0) yield [views, length];
}

async function withFile(file: string, flags: string, work: (descriptor: number) => Promise<void>): Promise<void> {
  const descriptor = openSync(file, flags);
  await work(descriptor).finally(() => closeSync(descriptor));
}

/** Only what waits for the disk, or is long and would hold up the main thread, is worth a trip to the thread pool. */
function writeNewFile(file: string, parts: readonly Uint8Array[], durable: boolean): Promise<void> {
  return withFile(file, "wx", async (descriptor) => {
    for (const [views, length] of inPieces(parts)) {
      const blocks = length < LONGEST_WRITE || !isMainThread;
      const written = blocks ? writevSync(descriptor, views) : (await writeAsync(descriptor, views)).bytesWritten;
      // A disk that fills up takes a part, and gives its error only for the rest.
      if (written < length) writeFileSync(descriptor, Buffer.concat(views).subarray(written));
    }
    if (durable) await flush(descriptor);
  });
}

/** Makes a folder's entries durable. Windows cannot flush a folder, and some mounts refuse to. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  await withFile(folder, "r", flush).catch((error) => {
    if (!["EINVAL", "ENOTSUP"].includes(codeOf(error))) throw error;
  });
}

function removeLitter(file: string): void {
  try {
    if (existsSync(file)) unlinkSync(file);
  } catch {
    // A vacuum removes one that stays.
  }
}

/** Node's recursive mkdir never returns from a file system that answers ENOENT for a folder whose parent exists. */
async function makeFolder(folder: string, durable: boolean): Promise<void> {
  const parent = dirname(folder);
  if (parent !== folder && !existsSync(parent)) await makeFolder(parent, durable);
  await mkdir(folder).catch((error) => {
    if (codeOf(error) !== "EEXIST") throw error;
  });
  if (durable) await syncFolder(parent);
}

/** Writes a temporary file, which `publish` names `file`, so that it appears whole. Gives `false` if that is taken. */
async function writeWhole(file: string, parts: readonly Uint8Array[], flushing: Flushing, publish: typeof linkSync) {
  const folder = dirname(file);
  const durable = flushing === "all";
  for (let retries = 3; ; retries--) {
    const temporary = join(folder, newFileName());
    try {
      await writeNewFile(temporary, parts, durable);
      publish(temporary, file);
      if (durable) await syncFolder(folder);
      return true;
    } catch (error) {
      if (codeOf(error) === "EEXIST") return false;
      // The folder is new, or a vacuum took it or the temporary file.
      if (codeOf(error) !== "ENOENT" || retries === 0) throw error;
      await makeFolder(folder, flushing !== "none");
    } finally {
      removeLitter(temporary);
    }
  }
}

/** Makes files durable that were written to a folder store without that. */
export async function flushFiles(root: string, paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    const file = join(root, path);
    try {
      await withFile(file, "r+", flush);
      await syncFolder(dirname(file));
    } catch (error) {
      // A vacuum may have taken it, which the commit finds out.
      if (codeOf(error) !== "ENOENT") throw failedOperation("write", file, error, REMEDIES[codeOf(error)]);
    }
  }
}

/** A store in the folder at an absolute path. */
export function folderStore(root: string, flushing: Flushing): Store {
  /** Runs `work` on a path's file, and turns the system's errors into ours. */
  async function attempt<Result>(verb: string, path: string, work: (file: string) => Result | Promise<Result>) {
    const file = `${root}/${checkedPath(path)}`;
    try {
      return await work(file);
    } catch (error) {
      throw failedOperation(verb, file, error, REMEDIES[codeOf(error)]);
    }
  }

  async function walk(prefix: string): Promise<StoredFile[]> {
    const entries = await readdir(join(root, prefix), { withFileTypes: true }).catch(ignoreMissing);
    const found: StoredFile[][] = [];
    for (const entry of entries ?? []) {
      const path = prefix + entry.name;
      if (entry.isDirectory()) found.push(await walk(`${path}/`));
      const stats = entry.isFile() && statSync(join(root, path), { throwIfNoEntry: false });
      if (stats) found.push([{ path, size: stats.size, modified: Math.floor(stats.mtimeMs) }]);
    }
    return found.flat();
  }

  async function remove(path: string, file: string): Promise<void> {
    await unlink(file).catch(ignoreMissing);
    // A build's scratch folder goes with its last file.
    if (path.split("/").length > 2) await rmdir(dirname(file)).catch(() => {});
  }

  return {
    location: root,
    address: { kind: "file", folder: root, durable: flushing === "all" },
    read: (path, range, allocate) =>
      attempt("read", path, (file) => readFileRange(file, range, allocate).catch(ignoreMissing)),
    size: (path) => attempt("read", path, (file) => statSync(file, { throwIfNoEntry: false })?.size),
    create: (path, parts) => attempt("write", path, (file) => writeWhole(file, parts, flushing, linkSync)),
    replace: (path, bytes) =>
      attempt("write", path, async (file) => void (await writeWhole(file, [bytes], "none", renameSync))),
    list: (prefix) => attempt("list", prefix, () => walk(prefix)),
    delete: (path) => attempt("delete", path, (file) => remove(path, file)),
  };
}
