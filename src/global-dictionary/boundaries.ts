import { mergeKeys, takeKeys } from "../dictionary/keys/sort.ts";
import { columnLength, type Utf8Column } from "../kernel/utf8-column.ts";

/** Evenly spaced keys of a sorted list. */
export interface KeySample {
  keys: Utf8Column;
  /** The length of the list. */
  total: number;
}

/**
 * Keys that cut sorted lists into at most `parts` ranges of about equal work. Range `p` starts at boundary `p - 1` and
 * ends before boundary `p`. With 4 samples a part from each list, none exceeds 1.5 times the mean.
 */
export function chooseBoundaries(samples: readonly KeySample[], parts: number): Utf8Column {
  const { keys, maps } = mergeKeys(samples.map((sample) => sample.keys));
  const weights = new Float64Array(columnLength(keys));
  for (const [list, indexes] of maps.entries()) {
    for (const place of indexes) weights[place] += samples[list].total / indexes.length;
  }
  const share = samples.reduce((sum, { total }) => sum + total, 0) / parts;
  const cuts: number[] = [];
  let before = 0;
  for (const [place, weight] of weights.entries()) {
    if (place > 0 && cuts.length < parts - 1 && before + weight / 2 >= share * (cuts.length + 1)) cuts.push(place);
    before += weight;
  }
  return takeKeys(keys, Uint32Array.from(cuts));
}
