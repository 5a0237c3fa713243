// Rewrites the runs of dictionaries without the values that nothing needs.
import { Bitmap } from "../../bitmap/bitmap.ts";
import type { Runner } from "../../cube/build/schedule/runner.ts";
import { startsOf } from "../../global-dictionary/id-lists.ts";
import { joinEmptyRuns } from "../../global-dictionary/prune-run.ts";
import { countKeys } from "../../global-dictionary/state.ts";
import type { DictionaryState, Run } from "../../store/manifest.ts";

/** The ids that stay in a dictionary: those in use, and those that its users may hold outside any cube. */
export function neededIds({ size, pinned = "all" }: DictionaryState, used = Bitmap.from([])): Bitmap {
  return used.union(Bitmap.range(0, pinned === "all" ? size : pinned));
}

/** Remembers its work, so that a commit that lost a race rewrites only the runs whose ids changed meanwhile. */
export class Pruner {
  readonly #runner: Runner;
  readonly #pruned = new Map<string, { kept: Bitmap; run: Run }>();

  constructor(runner: Runner) {
    this.#runner = runner;
  }

  /** Call when a vacuum has taken files that it wrote. */
  forget(): void {
    this.#pruned.clear();
  }

  /** The dictionary with only the values of the `kept` ids. Gives `state` itself if it has no others. */
  async prune(state: DictionaryState, kept: Bitmap): Promise<DictionaryState> {
    const bases = startsOf(state.runs.map((run) => run.size));
    const runs = await Promise.all(
      state.runs.map((run, i) =>
        this.#pruneRun(run, bases[i], kept.intersection(Bitmap.range(bases[i], bases[i] + run.size))),
      ),
    );
    return countKeys(runs) === countKeys(state.runs) ? state : { ...state, runs: joinEmptyRuns(runs) };
  }

  async #pruneRun(run: Run, base: number, kept: Bitmap): Promise<Run> {
    if (kept.size === 0) return { size: run.size, keys: [] };
    if (kept.size === run.size || run.keys.length === 0) return run;
    const earlier = this.#pruned.get(run.keys[0].path);
    if (earlier?.kept.equals(kept)) return earlier.run;
    const { pageBytes } = this.#runner.budget;
    const pruned = (await this.#runner.run("prune", { run, base, kept: kept.toBytes(), pageBytes })) ?? run;
    this.#pruned.set(run.keys[0].path, { kept, run: pruned });
    return pruned;
  }
}
