// Takes keys out of a dictionary. Their ids stay unused for ever, so no other value is ever counted as one of them.
import { Bitmap } from "../bitmap/bitmap.ts";
import type { Run } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { shiftIds } from "./id-lists.ts";
import { IdSpans } from "./id-spans.ts";
import { writeRun } from "./write-run.ts";

/** A run whose ids start at `base`, with only the keys of the `kept` ids. Gives `undefined` if it has no others. */
export async function pruneRun(store: Store, run: Run, base: number, kept: Bitmap): Promise<Run | undefined> {
  const held = await IdSpans.read(store, run);
  function* staying(): Generator<Uint32Array> {
    for (const ids of held.batches()) {
      yield shiftIds(Bitmap.from(shiftIds(ids, base)).intersection(kept).toArray(), -base);
    }
  }
  const spans = IdSpans.from(staying());
  return spans.count < held.count ? writeRun(store, [run], spans) : undefined;
}

/** Makes one run of neighbours that have no keys left. */
export function joinEmptyRuns(runs: readonly Run[]): Run[] {
  const joined: Run[] = [];
  for (const run of runs) {
    const isJoined = run.keys.length === 0 && joined.at(-1)?.keys.length === 0;
    joined.push(isJoined ? { size: (joined.pop() as Run).size + run.size, keys: [] } : run);
  }
  return joined;
}
