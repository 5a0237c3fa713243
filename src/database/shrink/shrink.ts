// Drops the values that no kept version's rows use from the dictionaries that builds filled.
import { Runner } from "../../cube/build/schedule/runner.ts";
import { ignoreMissingFile } from "../../store/file-errors.ts";
import { readKeptManifest } from "../../store/history.ts";
import { inParallel } from "../../store/in-parallel.ts";
import { keptVersionsAmong, VERSIONS_FOLDER, versionsAmong } from "../../store/layout.ts";
import type { Snapshot } from "../../store/manifest.ts";
import type { Store } from "../../store/store.ts";
import { type VacuumOptions, type VacuumReport, vacuum } from "../../store/vacuum.ts";
import { type CubeState, cubesOf, type DatabaseContext, lastErasure } from "../state/cube-state.ts";
import { neededIds, Pruner } from "./pruner.ts";
import { UsedIds } from "./used-ids.ts";

/** The cubes that a restore can still take rows from: those of each kept version whose successor took some out. */
async function restorableCubes(store: Store, newest: Snapshot<CubeState>): Promise<CubeState[]> {
  const list = () => store.list(`${VERSIONS_FOLDER}/`);
  // A vacuum sets a version aside before it deletes it, so one that the first listing missed is in the second.
  const stored = new Set([...versionsAmong(await list()), ...keptVersionsAmong(await list())]);
  const versions = [...stored].filter((version) => version >= lastErasure(newest) && version <= newest.version);
  const manifests = new Map(
    await inParallel(versions, async (version) => [version, await readKeptManifest(store, version)] as const),
  );
  const cubes: CubeState[] = [];
  for (const [version, manifest] of manifests) {
    if (version === newest.version || manifests.get(version + 1)?.record.removed?.length === 0) continue;
    const snapshot = await manifest?.load(newest).catch(ignoreMissingFile);
    if (snapshot) cubes.push(...cubesOf(snapshot));
  }
  return cubes;
}

/** Gives the version, if it commits. With `noteCheck` it does even if all values are in use, so as not to look again soon. */
export async function shrink(
  { snapshots, memory }: DatabaseContext,
  { noteCheck = false } = {},
): Promise<number | undefined> {
  const { store } = snapshots;
  const runner = new Runner(store, undefined, { memory });
  const [usedIds, pruner] = [new UsedIds(store, memory), new Pruner(runner)];
  const change = async (base: Snapshot<CubeState>, restage: boolean) => {
    if (restage) pruner.forget();
    const open = [...base.dictionaries].filter(([, { pinned = "all", size }]) => pinned !== "all" && pinned < size);
    if (open.length === 0 || cubesOf(base).some(({ published }) => published)) return undefined;
    const used = await usedIds.inCubes([...cubesOf(base), ...(await restorableCubes(store, base))]);
    const dictionaries = new Map(base.dictionaries);
    let isChanged = false;
    for (const [name, state] of open) {
      const pruned = await pruner.prune(state, neededIds(state, used.get(name)));
      if (pruned === state && !(noteCheck && state.checked !== state.size)) continue;
      dictionaries.set(name, { ...pruned, checked: state.size });
      isChanged = true;
    }
    return isChanged ? { dictionaries } : undefined;
  };
  try {
    // The long part is done before the commit, for which this handle's other commits would wait.
    if (!(await snapshots.read((base) => change(base, false)))) return undefined;
    return (await snapshots.commit("shrink", change)).version;
  } finally {
    await runner.close();
  }
}

/** Removes old versions, then the values that only they used, and then the files that held those. */
export async function vacuumAndShrink(context: DatabaseContext, options: VacuumOptions): Promise<VacuumReport> {
  const first = await vacuum(context.snapshots, options);
  if (!(await shrink(context))) return first;
  const { versions, files, bytes } = await vacuum(context.snapshots, options);
  return { versions: first.versions + versions, files: first.files + files, bytes: first.bytes + bytes };
}
