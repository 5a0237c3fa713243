// Erases values in two steps: a commit of a store that never had them, then a vacuum of all that came before. A crash
// between the two leaves older versions that no restore accepts, and the same call again deletes them.

import { Bitmap } from "../../bitmap/bitmap.ts";
import type { BuildHost } from "../../cube/build/schedule/host.ts";
import { Runner } from "../../cube/build/schedule/runner.ts";
import { typeOf } from "../../cube/model/schema.ts";
import { describeSpan } from "../../cube/segment/days.ts";
import { hasRows } from "../../cube/segment/pages.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { rewriteWidth, sizeAsInput } from "../../cube/write/rewrite-size.ts";
import { countKeys } from "../../global-dictionary/state.ts";
import { readOnlyError } from "../../store/file-errors.ts";
import type { DictionaryState, Snapshot } from "../../store/manifest.ts";
import { refusePublished } from "../../store/published.ts";
import { vacuum } from "../../store/vacuum.ts";
import { formatValue } from "../../values/present.ts";
import { localDictionaries } from "../maintenance/remove-days.ts";
import { neededIds, Pruner } from "../shrink/pruner.ts";
import { type IdSets, idSpace, UsedIds } from "../shrink/used-ids.ts";
import {
  type CubeState,
  countRows,
  cubesOf,
  type DatabaseContext,
  type StoreContents,
  withCube,
} from "../state/cube-state.ts";
import { idCodec } from "../state/id-codec.ts";
import { eraseLookupRows, type OrphansOf } from "./lookup-rows.ts";
import type { ErasedFromCube, EraseOptions, EraseReport } from "./options.ts";
import { eraseReceiptNames } from "./receipt-names.ts";
import { type ErasedSegment, SegmentEraser } from "./segment-eraser.ts";
import { spellValues } from "./spellings.ts";
import { findTargets, type Targets } from "./targets.ts";

interface Erasure {
  contents: StoreContents;
  report: Omit<EraseReport, "versions" | "files" | "version">;
}

const NO_IDS = Bitmap.from([]);

const countLookupRows = ({ lookups }: CubeState): number => lookups.reduce((sum, [, { rows }]) => sum + rows, 0);

function describeCube(before: CubeState, after: CubeState, erased: ErasedSegment[]): ErasedFromCube {
  const rowless = erased.map((segment) => segment.before).filter((segment) => !hasRows(segment));
  return {
    cube: before.schema.name,
    rows: countRows(before.segments) - countRows(after.segments),
    segments: erased.length,
    lookupRows: countLookupRows(before) - countLookupRows(after),
    countsRemain: rowless.length > 0 ? (describeSpan(rowless) ?? "all") : null,
  };
}

/** Works out the store without the values, for any version. It keeps what it wrote for the next. */
class Eraser {
  readonly #runner: Runner;
  readonly #memory: number;
  readonly #usedIds: UsedIds;
  readonly #segments: SegmentEraser;
  readonly #pruner: Pruner;

  constructor(runner: Runner, memory: number) {
    this.#runner = runner;
    this.#memory = memory;
    this.#usedIds = new UsedIds(runner.store, memory);
    this.#segments = new SegmentEraser(runner, this.#usedIds);
    this.#pruner = new Pruner(runner);
  }

  forget(): void {
    this.#segments.forget();
    this.#pruner.forget();
  }

  async erase(base: Snapshot<CubeState>, targets: Targets): Promise<Erasure> {
    const erasedAt = base.version + 1;
    const cubes = cubesOf(base);
    const erased: ErasedSegment[][] = [];
    for (const cube of cubes) erased.push(await this.#eraseRows(cube, targets));
    const rest = cubes.map((cube, i): CubeState => {
      const successors = new Map(erased[i].map(({ before, after }) => [before.file, after]));
      const segments = cube.segments.flatMap((segment) => successors.get(segment.file) ?? segment);
      return { ...cube, segments, removals: [], erasedAt };
    });
    const used = await this.#usedIds.inCubes(rest);
    const touched = await this.#usedIds.inCubes(
      cubes.map(({ schema }, i) => ({ schema, segments: erased[i].map(({ before }) => before) })),
    );
    const orphans: IdSets = new Map(
      Array.from(touched, ([space, ids]) => [space, ids.difference(used.get(space) ?? NO_IDS)]),
    );

    const local = new Set(cubes.flatMap((cube) => localDictionaries(cube, "all")));
    const prune = async ([name, state]: [string, DictionaryState]): Promise<[string, DictionaryState]> => {
      const needed = neededIds(local.has(name) ? { ...state, pinned: 0 } : state, used.get(name));
      const gone = Bitmap.union([targets.ids.get(name) ?? NO_IDS, orphans.get(name) ?? NO_IDS]);
      const pruned = await this.#pruner.prune(state, needed.difference(gone));
      return [name, pruned === state ? state : { ...pruned, erasedAt }];
    };
    let contents: StoreContents = {
      cubes: base.cubes,
      dictionaries: new Map(await Promise.all([...base.dictionaries].map(prune))),
    };
    for (const [i, cube] of rest.entries()) {
      const [before, orphansOf] = [erased[i].map(({ before }) => before), this.#orphansIn(base, cube, orphans)];
      cube.lookups = await eraseLookupRows(this.#runner.store, cube, before, targets, orphansOf);
      cube.receipts = await eraseReceiptNames(this.#runner.store, cube.receipts, targets.texts);
      contents = withCube(contents, cube);
    }

    const isHeld = ([space, id]: [string, number]): boolean =>
      base.dictionaries.has(space) || touched.get(space)?.has(id) === true;
    const notFound = targets.texts.filter(
      (text, i) => !targets.idsOfText[i].some(isHeld) && !targets.unnumbered.texts.has(text),
    );
    const reports = cubes.map((cube, i) => describeCube(cube, rest[i], erased[i]));
    const losses = Array.from(contents.dictionaries, ([name, { runs }]) => ({
      name,
      values: countKeys(base.dictionaries.get(name)?.runs ?? []) - countKeys(runs),
    }));
    const report = {
      values: targets.texts.length - notFound.length,
      notFound,
      rows: reports.reduce((sum, { rows }) => sum + rows, 0),
      cubes: reports.filter(({ segments, lookupRows }) => segments + lookupRows > 0),
      dictionaries: losses.filter(({ values }) => values > 0),
      ...(targets.passedOver.length > 0 && { passedOver: targets.passedOver }),
    };
    return { contents, report };
  }

  async #eraseRows(cube: CubeState, targets: Targets): Promise<ErasedSegment[]> {
    const widthFor = async (some: readonly SegmentEntry[]): Promise<number> => {
      const width = rewriteWidth(cube.schema, some, this.#memory);
      if (width > 1) await this.#runner.scaleTo(sizeAsInput(some));
      return width;
    };
    // The threads start while the segments are searched.
    if (targets.columns.get(cube.schema.name)?.length) await widthFor(cube.segments);
    const segments = await this.#segments.find(cube, targets);
    return segments.length > 0 ? this.#segments.erase(cube.schema, segments, targets, await widthFor(segments)) : [];
  }

  #orphansIn(base: StoreContents, cube: CubeState, orphans: IdSets): OrphansOf {
    return async (distinct) => {
      const ids = distinct.scope === "global" ? orphans.get(idSpace(cube.schema.name, distinct, null)) : undefined;
      if (!ids?.size) return [];
      const values = await idCodec(this.#runner.store, base, cube, distinct.column).decode(ids.toArray());
      return values.map((value) => formatValue(value, typeOf(cube.schema, distinct.column)));
    };
  }
}

export async function erase({ snapshots, memory }: DatabaseContext, options: EraseOptions): Promise<EraseReport> {
  const { store } = snapshots;
  if (store.readOnly) throw readOnlyError(store.location);
  const texts = spellValues(options.values);
  const { signal } = options;
  const runner = new Runner(store, undefined, { memory, signal });
  const eraser = new Eraser(runner, memory);
  let last: (Erasure & { base: string }) | undefined;
  const change = async (base: Snapshot<CubeState>, restage: boolean): Promise<StoreContents> => {
    refusePublished(store, base);
    if (restage) eraser.forget();
    if (restage || last?.base !== base.id) {
      last = { ...(await eraser.erase(base, await findTargets(store, base, options, texts))), base: base.id };
    }
    return last.contents;
  };
  let version: number;
  try {
    // The long part is done before the commit, for which this handle's other commits would wait.
    await snapshots.read((base) => change(base, false));
    ({ version } = await snapshots.commit("erase", change, { signal, tidy: false }));
  } finally {
    await runner.close();
  }
  // Files that no commit names may be a dead build's, and hold the values. A running writer writes its own again.
  const { versions, files } = await vacuum(snapshots, { keep: 0, keepUnfinished: 0 });
  await (store.host as BuildHost | undefined)?.removeLeftScratch?.();
  return { ...(last as Erasure).report, versions, files, version };
}
