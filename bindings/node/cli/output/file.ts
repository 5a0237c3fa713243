import { randomUUID } from "node:crypto";
import { realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { TriecubeError } from "../../../../src/errors.ts";

/** Writes beside a file and then takes its place, so that a failure leaves the old one whole. A pipe is written as it is. */
export async function writeOutputFile(path: string, pieces: AsyncIterable<string | Uint8Array>): Promise<void> {
  const old = await stat(path).catch(() => undefined);
  const target = old?.isFile() ? await realpath(path) : path;
  const partial = `${target}.${randomUUID().slice(0, 8)}.partial`;
  try {
    if (old && !old.isFile()) return await writeFile(path, pieces);
    await writeFile(partial, pieces, { mode: old?.mode });
    await rename(partial, target);
  } catch (cause) {
    await rm(partial, { force: true }).catch(() => {});
    if (!(cause as NodeJS.ErrnoException).syscall) throw cause;
    throw new TriecubeError("IO", `Cannot write ${path}: ${(cause as Error).message.split(",")[0]}.`, { cause });
  }
}
