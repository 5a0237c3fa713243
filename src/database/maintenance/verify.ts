import { readLookup } from "../../cube/build/extract/stored-lookup.ts";
import { openSegments } from "../../cube/segment/directory.ts";
import { verifySegment } from "../../cube/segment/verify.ts";
import { TriecubeError } from "../../errors.ts";
import { verifyDictionary } from "../../global-dictionary/verify.ts";
import { verifyBlocks } from "../../store/blocks.ts";
import { pagesOf } from "../../store/paged-list.ts";
import type { Store } from "../../store/store.ts";
import { filesOf } from "../../store/used-files.ts";
import { type CubeState, cubesOf, type DatabaseContext, type StoreContents } from "../state/cube-state.ts";

/** What was checked and found sound. */
export interface VerifyReport {
  version: number;
  cubes: number;
  segments: number;
  dictionaries: number;
  files: number;
}

const LISTED_FAULTS = 20;

/** A segment's ids must all have been given out, or a later value would be counted as one of them. */
async function verifyIds(store: Store, cube: CubeState, { dictionaries }: StoreContents): Promise<void> {
  const { schema, published } = cube;
  const segments = await openSegments(store, cube.segments);
  for (const { column, dictionary, scope } of schema.distinct) {
    if (dictionary === null || scope === "local" || (published && !dictionaries.has(dictionary))) continue;
    const size = Math.max(1, dictionaries.get(dictionary)?.size ?? 0);
    const beyond = segments.find(({ distinct }) => distinct.some((ids) => ids.name === column && ids.universe > size));
    if (!beyond) continue;
    throw new TriecubeError(
      "CORRUPT",
      `${beyond.file} holds ids of ${JSON.stringify(column)} that its dictionary lacks. Restore the store from a backup.`,
    );
  }
}

/** Reads all that the newest version needs. It throws one error that names every fault. */
export function verify({ snapshots }: DatabaseContext): Promise<VerifyReport> {
  const { store } = snapshots;
  return snapshots.read(async (snapshot) => {
    const cubes = cubesOf(snapshot);
    const segments = cubes.flatMap((cube) => cube.segments);
    const receipts = await Promise.all(cubes.map((cube) => cube.receipts.read(store)));
    const samples = receipts.flat().flatMap(({ sample }) => sample ?? []);
    const pages = [...snapshot.lists.values()].flatMap(({ pieces }) => pagesOf(pieces));
    const checks: (() => Promise<unknown>)[] = [
      ...pages.map((page) => () => verifyBlocks(store, page.path, [page.block])),
      ...segments.map((segment) => () => verifySegment(store, segment)),
      ...cubes.flatMap(({ lookups }) => lookups).map((entry) => () => readLookup(store, entry[1])),
      ...samples.map((sample) => () => verifyBlocks(store, sample.file, [sample.block])),
      ...[...snapshot.dictionaries].map((entry) => () => verifyDictionary(store, ...entry)),
      ...cubes.map((cube) => () => verifyIds(store, cube, snapshot)),
    ];
    const faults: TriecubeError[] = [];
    for (const check of checks) {
      await check().catch((error) => {
        if (error?.code !== "CORRUPT" && error?.code !== "NOT_FOUND") throw error;
        if (faults.every(({ message }) => message !== error.message)) faults.push(error);
      });
    }
    if (faults.length > 0) {
      const lines = faults.slice(0, LISTED_FAULTS).map(({ message }) => message);
      if (faults.length > LISTED_FAULTS) lines.push(`There are ${faults.length - LISTED_FAULTS} more faults.`);
      throw new TriecubeError(faults[0].code, lines.join("\n"));
    }
    const { version, dictionaries } = snapshot;
    const files = (await filesOf(store, snapshot)).size;
    return { version, cubes: cubes.length, segments: segments.length, dictionaries: dictionaries.size, files };
  });
}
