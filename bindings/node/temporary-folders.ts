// The temporary folders of builds and queries. Each is named after its process, so that it is known when that was killed.
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { hostname, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { failedOperation } from "../../src/store/file-errors.ts";
import type { OwnedSpace } from "../../src/store/store.ts";
import { folderStore } from "./folder-store.ts";

const FOLDER_PREFIX = "triecube-build-";
/** No running build or query leaves its folder untouched for this long. */
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

const removeFolder = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });

/** Containers may share the folder, and a process's number means nothing in another. */
const hostPrefix = (): string => `${FOLDER_PREFIX}${hostname().replace(/\W/g, "_")}-`;

function ownerIsGone(name: string): boolean {
  const pid = name.startsWith(hostPrefix()) ? Number.parseInt(name.slice(hostPrefix().length), 10) : 0;
  try {
    // Signal 0 only asks whether the process is there.
    return pid > 0 && !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Removes the folders that are a day old, and those that `isLeft`. Those of other users resist, and stay. */
async function removeFolders(isLeft?: (name: string) => boolean): Promise<void> {
  const names = await readdir(tmpdir()).catch(() => []);
  await Promise.allSettled(
    names
      .filter((name) => name.startsWith(FOLDER_PREFIX))
      .map(async (name) => {
        const folder = join(tmpdir(), name);
        const isOld = Date.now() - (await stat(folder)).mtimeMs > ABANDONED_AFTER_MS;
        if (isOld || isLeft?.(name)) await removeFolder(folder);
      }),
  );
}

export const removeLeftScratch = (): Promise<void> => removeFolders(ownerIsGone);

export async function scratchSpace(): Promise<OwnedSpace> {
  const parent = tmpdir();
  try {
    await removeFolders();
    const folder = await mkdtemp(join(parent, `${hostPrefix()}${process.pid}-`));
    return {
      store: folderStore(resolve(parent), "none"),
      folder: basename(folder),
      remove: () => removeFolder(folder),
    };
  } catch (error) {
    throw failedOperation("make a temporary folder in", parent, error, "Set TMPDIR to a folder that can be written.");
  }
}
