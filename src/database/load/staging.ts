// Turns an extracted build into the next contents of the store.
import { segmentsOn } from "../../cube/build/assemble/cubing.ts";
import type { Build, Staged } from "../../cube/build/build.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import type { Segment, SegmentEntry } from "../../cube/segment/segment.ts";
import { inParallel } from "../../store/in-parallel.ts";
import type { Snapshot } from "../../store/manifest.ts";
import type { Store } from "../../store/store.ts";
import { expiredDays, removeDays } from "../maintenance/remove-days.ts";
import {
  type CubeState,
  countRows,
  emptyCube,
  type Receipt,
  requireCube,
  type StoreContents,
  withCube,
} from "../state/cube-state.ts";
import { type DaySelection, formatSelection, shareIn } from "../state/days.ts";
import { receiptsAfterReplace, receiptsUnder } from "./receipts.ts";

/** A load as one attempt to commit it left it. */
export interface StagedLoad {
  contents: StoreContents;
  schema: CubeSchema;
  loaded: Segment[];
  ids: Staged["ids"];
  repeatedRows: number;
  replacedRows: number;
  expired: string | null;
}

/** How a build joins a cube. */
export interface Addition {
  schema: CubeSchema;
  receipts?: Receipt[];
  replace?: DaySelection;
  /** A rebuild replaces rows with themselves, so their files' receipts stay as they are. */
  action?: "replace" | "rebuild";
}

/** Stages a build on any snapshot, and again on the next only if it must. */
export class Staging {
  readonly #store: Store;
  readonly #build: Pick<Build, "stage">;
  #last: { dictionaries: StoreContents["dictionaries"]; held: SegmentEntry[]; staged: Staged } | undefined;

  constructor(store: Store, build: Pick<Build, "stage">) {
    this.#store = store;
    this.#build = build;
  }

  /** Call when a vacuum has taken staged files. */
  forget(): void {
    this.#last = undefined;
  }

  /** Deletes what was staged. Call it only once it is certain that no commit has it. */
  async discard(): Promise<void> {
    const files = this.#last?.staged.files ?? [];
    this.#last = undefined;
    await inParallel(files, (path) => this.#store.delete(path).catch(() => {}));
  }

  async #stage({ dictionaries }: StoreContents, held: SegmentEntry[]): Promise<Staged> {
    const last = this.#last;
    const isAsItWas = (name: string): boolean =>
      JSON.stringify(dictionaries.get(name)) === JSON.stringify(last?.dictionaries.get(name));
    const keyedFiles = (segments: SegmentEntry[]): string =>
      `${segmentsOn(segments, last?.staged.keyedDays ?? []).map(({ file }) => file)}`;
    if (last?.staged.dictionariesRead.every(isAsItWas) && keyedFiles(held) === keyedFiles(last.held))
      return last.staged;
    await this.discard();
    this.#last = { dictionaries, held, staged: await this.#build.stage({ dictionaries, held }) };
    return this.#last.staged;
  }

  /** `base` with the rows of `replace` taken out of `cube`, the build's put in, and the retention period applied. */
  async apply(
    base: Snapshot<CubeState>,
    cube: CubeState | undefined,
    { schema: built, receipts = [], replace, action = "replace" }: Addition,
  ): Promise<StagedLoad> {
    const { version } = base;
    const before = cube ?? emptyCube(built);
    const cleared = replace
      ? await removeDays(this.#store, base, before, { action, days: replace, version })
      : withCube(base, before);
    const rest = requireCube(cleared, built.name);
    const isRetyped = JSON.stringify(rest.schema.columns) !== JSON.stringify(built.columns);
    const schema = isRetyped
      ? await (await import("../state/widening.ts")).widenOverStored(this.#store, rest, built)
      : built;

    const staged = await this.#stage(cleared, rest.segments);
    // A stored copy that the build read may have lost rows to an erase since, so the cube's own comes first.
    const fresh = [...staged.lookups].filter(([, { file }]) => staged.files.includes(file));
    const copies = new Map([...staged.lookups, ...rest.lookups, ...fresh]);
    const earlier = await receiptsUnder(this.#store, schema.retention, before);
    const state: CubeState = {
      ...rest,
      schema,
      segments: [...rest.segments, ...staged.segments],
      lookups: [...copies].filter(([name]) => schema.lookups.some((lookup) => lookup.name === name)),
      receipts:
        replace && action === "replace"
          ? earlier.with(receiptsAfterReplace(await earlier.read(this.#store), replace, receipts))
          : earlier.append(receipts),
    };
    const added = { cubes: cleared.cubes, dictionaries: new Map([...cleared.dictionaries, ...staged.dictionaries]) };
    const days = expiredDays(state);
    let contents = withCube(added, state);
    if (days) {
      contents = await removeDays(this.#store, added, state, { action: "expire", days, version });
      // Rows that expire as they arrive are in no version, so there is nothing to restore.
      if (before.segments.every((segment) => shareIn(segment, days) === "none")) {
        contents = withCube(contents, { ...requireCube(contents, schema.name), removals: state.removals });
      }
    }
    return {
      contents,
      schema,
      loaded: staged.segments,
      ids: staged.ids,
      repeatedRows: staged.repeatedRows,
      replacedRows: countRows(before.segments) - countRows(rest.segments),
      expired: days ? formatSelection(days) : null,
    };
  }
}
