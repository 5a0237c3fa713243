import { missingFile } from "./file-errors.ts";
import { inParallel } from "./in-parallel.ts";
import type { Store } from "./store.ts";

/** Each file is held whole while it is copied. */
const FILES_AT_ONCE = 2;

/** Copies the files that `target` lacks. Files never change, so one that it has is the same. */
export async function copyFiles(source: Store, target: Store, paths: Iterable<string>): Promise<void> {
  const copy = async (path: string): Promise<void> => {
    if ((await target.size(path)) !== undefined) return;
    const bytes = await source.read(path);
    if (!bytes) throw missingFile(source, path);
    await target.create(path, [bytes]);
  };
  await inParallel(paths, copy, FILES_AT_ONCE);
}
