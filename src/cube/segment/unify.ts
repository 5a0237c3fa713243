// One numbering for the values of several inputs.
import { fromKeyBytes, packedType, toKeyBytes } from "../../dictionary/keys/bytes.ts";
import { sortKeys } from "../../dictionary/keys/sort.ts";
import {
  bytesAt,
  ColumnBuffer,
  columnBytes,
  columnLength,
  firstIndex,
  pieceEnd,
  sliceColumn,
  type Utf8Column,
} from "../../kernel/utf8-column.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { pack } from "../../values/packed.ts";
import type { ColumnType } from "../../values/types.ts";
import { atOnce, type Steps } from "../cells/steps.ts";
import type { DimensionValues } from "./dimensions.ts";

/** What one step sorts, in a few milliseconds. */
const STEP = { values: 2 ** 16, bytes: 2 ** 22 };
const LEAST_VALUES_AN_INPUT = 256;

export interface UnifiedValues {
  /** Each value once, in order. */
  values: PackedValues;
  /** For each input, the new code of each code that its cells hold. */
  maps: Uint32Array[];
}

function compareBytes(a: Uint8Array, b: Uint8Array): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a[at] ?? -1) - (b[at] ?? -1);
}

/** Where each list's next piece ends, such that all of the pieces' keys come before all later ones. */
function nextEnds(lists: readonly Utf8Column[], starts: readonly number[]): number[] {
  const most = Math.max(LEAST_VALUES_AN_INPUT, STEP.values / lists.length);
  const offered = lists.map((list, i) =>
    pieceEnd(list, starts[i], Math.floor(most), (STEP.bytes * most) / STEP.values),
  );
  const [bound] = lists
    .flatMap((list, i) => (offered[i] < columnLength(list) ? [bytesAt(list, offered[i] - 1)] : []))
    .sort(compareBytes);
  if (!bound) return offered;
  const isPast = (list: Utf8Column, index: number): boolean => compareBytes(bytesAt(list, index), bound) > 0;
  return lists.map((list, i) => starts[i] + firstIndex(offered[i] - starts[i], (at) => isPast(list, starts[i] + at)));
}

function* unify(inputs: readonly DimensionValues[], type: ColumnType, areSorted: boolean): Steps<UnifiedValues> {
  const lists = inputs.map(({ values }) => toKeyBytes(values));
  const [lengths, maps] = [lists.map(columnLength), lists.map((list) => new Uint32Array(columnLength(list) + 1))];
  let merged: ColumnBuffer | undefined;
  let keys: Utf8Column;
  for (let starts = lists.map(() => 0); ; yield) {
    const ends = areSorted ? nextEnds(lists, starts) : lengths;
    const sorted = sortKeys(lists.map((list, i) => sliceColumn(list, starts[i], ends[i])));
    const before = merged?.length ?? 0;
    for (let input = 0, rank = 0; input < maps.length; input++) {
      for (let code = starts[input] + 1; code <= ends[input]; code++)
        maps[input][code] = before + sorted.ranks[rank++] + 1;
    }
    const isLast = ends.every((end, i) => end === lengths[i]);
    if (!isLast && !merged) {
      // The first piece tells how much the inputs repeat each other.
      const [all, taken] = [lists, lists.map((list, i) => sliceColumn(list, 0, ends[i]))].map((some) =>
        some.reduce((sum, list) => sum + columnBytes(list), 1),
      );
      merged = new ColumnBuffer(0, Math.min(all, Math.ceil((1.1 * all * columnBytes(sorted.keys)) / taken)));
    }
    merged?.append(sorted.keys);
    keys = merged?.column ?? sorted.keys;
    if (isLast) break;
    starts = ends;
  }
  return {
    values: fromKeyBytes(keys, packedType(pack([], type))),
    maps: maps.map((map, i) => inputs[i].ofHost?.map((code) => map[code]) ?? map),
  };
}

/** Takes a range of the values at a time, unless some input has lost its order to a change of type. */
export const unifyInSteps = (inputs: readonly DimensionValues[], type: ColumnType): Steps<UnifiedValues> =>
  unify(
    inputs,
    type,
    inputs.every(({ isSorted }) => isSorted),
  );

export const unifyDimensions = (inputs: readonly DimensionValues[], type: ColumnType): UnifiedValues =>
  atOnce(unify(inputs, type, false));
