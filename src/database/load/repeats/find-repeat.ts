// Finds the file whose rows another repeats, without comparing every pair of files.
import { joinSamples, type RowSample } from "../../../cube/build/extract/row-sample.ts";
import { repeatsRows } from "./evidence.ts";

export interface SampledFile {
  name: string;
  /** Whether the name says where the file is, and is no mere label. */
  isPath?: boolean;
  sample: RowSample;
}

export interface Repeat {
  later: SampledFile;
  earlier: SampledFile;
}

/** How many of the files that share most rows with one are compared with it. */
const MOST_SUSPECTS = 4;

/** The files so far, by what a later one may share with them. */
class FileIndex {
  readonly #byHash = new Map<number, SampledFile>();
  readonly #byTrait = new Map<string, SampledFile>();

  add(file: SampledFile): void {
    for (const hashes of file.sample.days.values()) {
      // As signed numbers they need no boxes.
      for (const hash of hashes) if (!this.#byHash.has(hash | 0)) this.#byHash.set(hash | 0, file);
    }
    for (const trait of traitsOf(file)) this.#byTrait.set(trait, file);
  }

  /** The likeliest first. */
  suspects(file: SampledFile): SampledFile[] {
    const shared = new Map<SampledFile, number>();
    for (const hashes of file.sample.days.values()) {
      for (const hash of hashes) {
        const holder = this.#byHash.get(hash | 0);
        if (holder) shared.set(holder, (shared.get(holder) ?? 0) + 1);
      }
    }
    const closest = [...shared].sort((a, b) => b[1] - a[1]).slice(0, MOST_SUSPECTS);
    const alike = traitsOf(file).flatMap((trait) => this.#byTrait.get(trait) ?? []);
    return [...new Set([...alike, ...closest.map(([holder]) => holder)])];
  }
}

function traitsOf({ name, sample: { start, days } }: SampledFile): string[] {
  const total = [...days.values()].reduce((sum, hashes) => hashes.reduce((a, b) => a + b, sum), 0);
  return [`rows ${total}`, `name ${name}`, ...(start ? [`start ${start}`] : [])];
}

/** The first of the `added` files that repeats a `held` one, or one before it. `timed` rows have a time of day. */
export function findRepeat(added: SampledFile[], held: SampledFile[], timed: boolean): Repeat | undefined {
  if (added.length + held.length < 2) return undefined;
  const index = new FileIndex();
  for (const file of held) index.add(file);
  let closest: Repeat | undefined;
  for (const later of added) {
    for (const earlier of index.suspects(later)) {
      const samePath = later.name === earlier.name && later.isPath === true;
      if (repeatsRows(later.sample, earlier.sample, { timed, samePath })) return { later, earlier };
      if (!closest && held.includes(earlier)) closest = { later, earlier };
    }
    index.add(later);
  }
  if (!closest) return undefined;
  // The same rows, dealt into other files, overlap little file by file.
  const [all, before] = [added, held].map((files) => joinSamples(files.map(({ sample }) => sample)));
  return repeatsRows(all, before, { timed, samePath: false }) ? closest : undefined;
}
