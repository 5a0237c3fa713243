// Makes the snapshot that a commit proposes.
import { inParallel } from "./in-parallel.ts";
import { type Contents, type CubeMarks, newCommitId, type RemovedDays, type Snapshot } from "./manifest.ts";
import { listsOf, withLists } from "./manifest-lists.ts";
import { pagesOf } from "./paged-list.ts";
import type { Store } from "./store.ts";
import { changedFiles, filesOf, totalBytes } from "./used-files.ts";

/** How many commits may follow a writer's own before it has looked whether that one counted. */
const ANCESTORS_KEPT = 64;

/** A snapshot that waits to be committed. */
export interface Proposal<State> {
  next: Snapshot<State>;
  /** The files that it brings into use, other than `pages`. */
  added: string[];
  /** The pages that were written for it, which are of no use if it loses. */
  pages: string[];
}

/** What the step from `base` to `next` takes out, so that `base` is needed to undo it. */
export function removedDays(base: Snapshot, next: Contents): RemovedDays[] {
  return [...base.cubes.keys()].flatMap((cube): RemovedDays[] => {
    if (!next.cubes.has(cube)) return [[cube, "all"]];
    const { removals = [] } = next.cubes.get(cube) as CubeMarks;
    return removals.filter(({ version }) => version === base.version).map(({ days }) => [cube, days]);
  });
}

const pagePaths = (lists: Snapshot["lists"]): string[] =>
  [...lists.values()].flatMap(({ pieces }) => pagesOf(pieces).map(({ path }) => path));

/** The snapshot that would follow `base`. It stores the pages that its lists need. */
export async function propose<State>(
  store: Store,
  base: Snapshot<State>,
  changes: Pick<Snapshot, "action"> & Partial<Contents<State> & Pick<Snapshot, "condemned">>,
): Promise<Proposal<State>> {
  const { action, dictionaries = base.dictionaries, cubes = base.cubes, condemned = base.condemned } = changes;
  const unflushed = listsOf({ dictionaries, cubes }, base);
  const lists = new Map(await inParallel(unflushed, async ([name, list]) => [name, await list.flush(store)] as const));
  const { added, released } = await changedFiles(store, base.lists, lists);
  const before = base.bytes ?? { live: totalBytes(await filesOf(store, base)), released: 0 };
  const next: Snapshot<State> = {
    version: base.version + 1,
    id: newCommitId(),
    time: Date.now(),
    action,
    ancestors: base.version ? [base.id, ...base.ancestors].slice(0, ANCESTORS_KEPT) : [],
    condemned,
    bytes: {
      live: Math.max(0, before.live + totalBytes(added) - totalBytes(released)),
      released: (action === "vacuum" ? 0 : before.released) + totalBytes(released),
    },
    released: [...released],
    removed: removedDays(base, { dictionaries, cubes }),
    dictionaries,
    cubes: withLists(cubes, lists),
    lists,
  };
  const older = new Set(pagePaths(unflushed));
  const pages = pagePaths(lists).filter((path) => !older.has(path));
  return { next, added: [...added.keys()].filter((path) => !pages.includes(path)), pages };
}
