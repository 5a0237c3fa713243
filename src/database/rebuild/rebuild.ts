// A rebuild is a build whose input is the cube's own rows, and which replaces the days that they came from.
import { Build } from "../../cube/build/build.ts";
import { storedTable } from "../../cube/build/stored-input/stored-table.ts";
import { describeSchema } from "../../cube/model/describe.ts";
import type { Model } from "../../cube/model/model.ts";
import { validateModel } from "../../cube/model/validate.ts";
import { describeSpan } from "../../cube/segment/days.ts";
import { openSegments } from "../../cube/segment/directory.ts";
import { readOnlyError } from "../../store/file-errors.ts";
import type { Snapshot } from "../../store/manifest.ts";
import { refusePublished } from "../../store/published.ts";
import { checkCallOptions } from "../call-options.ts";
import { refuseRetyping } from "../load/admission.ts";
import { chooseModel, withStoredParts } from "../load/choose-model.ts";
import { Staging } from "../load/staging.ts";
import { checkSelection } from "../maintenance/remove-days.ts";
import {
  type CubeState,
  countRows,
  type DatabaseContext,
  requireCube,
  type StoreContents,
} from "../state/cube-state.ts";
import { type DaySelection, parseDays, shareIn } from "../state/days.ts";
import { discardedColumns, refuseDiscarding, requireColumns, requireRows } from "./checks.ts";
import type { RebuildOptions, RebuildReport } from "./options.ts";
import { moveReceipts } from "./receipts.ts";

/** Rows that have been read under the new model. */
interface Reading {
  /** What they were read from. While it stays the same, they need not be read again. */
  source: string;
  build: Build;
  staging: Staging;
}

class Rebuild {
  report: Omit<RebuildReport, "version"> | undefined;
  readonly #context: DatabaseContext;
  readonly #options: RebuildOptions;
  #reading: Reading | undefined;

  constructor(context: DatabaseContext, options: RebuildOptions) {
    this.#context = context;
    this.#options = options;
  }

  /** `base` with the days rebuilt. */
  async change(base: Snapshot<CubeState>, restage: boolean): Promise<StoreContents> {
    const { store } = this.#context.snapshots;
    const options = this.#options;
    refusePublished(store, base);
    const cube = requireCube(base, options.cube ?? options.model?.name);
    const asked = parseDays(options.days ?? "all");
    checkSelection(cube, asked);
    const days = cube.segments.every((segment) => shareIn(segment, asked) === "all") ? "all" : asked;

    const { build, staging } = await this.#read(base, cube, days);
    if (restage) staging.forget();
    const { schema } = build;
    const receipts = cube.receipts.with(
      moveReceipts(await cube.receipts.read(store), cube.schema, schema, build.coverage()),
    );
    const { contents, loaded } = await staging.apply(
      base,
      { ...cube, receipts },
      { schema, replace: days, action: "rebuild" },
    );

    const rows = countRows(cube.segments) - countRows(requireCube(contents, schema.name).segments);
    const discarded = { columns: discardedColumns(cube.schema, schema), rows };
    const isTold = JSON.stringify(discarded) === JSON.stringify(this.report?.discarded);
    if (!isTold && rows + discarded.columns.length > 0) await options.onDiscard?.(discarded);
    const model = describeSchema(schema);
    this.report = { cube: schema.name, model, rows: countRows(loaded), days: describeSpan(loaded), discarded };
    return contents;
  }

  async #read(base: StoreContents, cube: CubeState, days: DaySelection): Promise<Reading> {
    const { snapshots, memory } = this.#context;
    const { store } = snapshots;
    const options = this.#options;
    const entries = cube.segments.filter((segment) => shareIn(segment, days) !== "none");
    const source = JSON.stringify([cube.schema, cube.lookups, days, entries.map(({ file }) => file)]);
    if (this.#reading?.source === source) return this.#reading;
    await this.close({ isCommitted: false });

    const segments = await openSegments(store, entries);
    requireRows(store.location, cube.schema, segments);
    const only = days === "all" ? undefined : days;
    const stored = { store, schema: cube.schema, segments, dictionaries: base.dictionaries, only };
    const model = withStoredParts(options.model, cube.schema) as Model;
    const chosen = await chooseModel(storedTable(stored), cube, { ...options, model }, days === "all");
    try {
      const schema = { ...chosen.schema, styles: cube.schema.styles };
      requireColumns(cube.schema, schema, segments, options.missingAsNull);
      if (!options.discard && !options.dryRun) refuseDiscarding(schema, discardedColumns(cube.schema, schema));
      options.onModel?.({ ...chosen.choice, suggestedKey: undefined });
      const input = { store, schema, input: storedTable(stored, schema), lookups: chosen.lookups };
      const build = await Build.extract(input, { ...options, memory: options.memory ?? memory });
      this.#reading = { source, build, staging: new Staging(store, build) };
      if (only) refuseRetyping(store.location, cube, build.schema);
      return this.#reading;
    } finally {
      await chosen.close();
    }
  }

  /** Staged files are deleted only if it is certain that no commit has them. */
  async close({ isCommitted }: { isCommitted: boolean }): Promise<void> {
    const reading = this.#reading;
    this.#reading = undefined;
    await Promise.all([reading?.build.close(), isCommitted || reading?.staging.discard()]);
  }
}

export async function rebuild(context: DatabaseContext, options: RebuildOptions): Promise<RebuildReport> {
  checkCallOptions("rebuild", options);
  const { snapshots } = context;
  if (snapshots.store.readOnly) throw readOnlyError(snapshots.store.location);
  if (options.model !== undefined) validateModel(options.model);
  const work = new Rebuild(context, options);
  let isCommitted = false;
  try {
    // The long part is done before the commit. If others have changed the days by then, it is done again within the
    // commit, for which they wait.
    let { version } = await snapshots.read((base) => work.change(base, false).then(() => base));
    if (!options.dryRun) {
      isCommitted = true;
      ({ version } = await snapshots.commit("rebuild", (base, restage) => work.change(base, restage), options));
    }
    return { ...(work.report as RebuildReport), version };
  } finally {
    await work.close({ isCommitted });
  }
}
