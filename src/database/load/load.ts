// A build from the database's side: choose the model, read the input once, then commit against the newest snapshot.

import { Build } from "../../cube/build/build.ts";
import { Runner } from "../../cube/build/schedule/runner.ts";
import { describeSchema } from "../../cube/model/describe.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { validateModel } from "../../cube/model/validate.ts";
import { describeSpan } from "../../cube/segment/days.ts";
import { TriecubeError } from "../../errors.ts";
import { type InputTable, isFile, KeyCensus, openInput, type Source } from "../../input/index.ts";
import { readOnlyError } from "../../store/file-errors.ts";
import type { Snapshot } from "../../store/manifest.ts";
import { refusePublished } from "../../store/published.ts";
import type { Store } from "../../store/store.ts";
import { checkCallOptions } from "../call-options.ts";
import { mergeDue } from "../maintenance/merge.ts";
import { checkSelection } from "../maintenance/remove-days.ts";
import { shrinkIfDue } from "../shrink/due.ts";
import { type CubeState, countRows, type DatabaseContext, type Receipt } from "../state/cube-state.ts";
import { type DaySelection, parseDays } from "../state/days.ts";
import { reconcile, refuseOverlap, refuseRetyping, refuseStrays } from "./admission.ts";
import { chooseModel, nextRetention, targetCube } from "./choose-model.ts";
import type { BuildOptions, BuildReport } from "./options.ts";
import { receiptsUnder, receiptsWithin } from "./receipts.ts";
import { checkHeldRows, keyFindsRepeats, needsSamples } from "./repeats/checks.ts";
import { refuseRepeats, refuseReplaced } from "./repeats/refuse-repeats.ts";
import { writeReceipts } from "./repeats/stored-samples.ts";
import { type StagedLoad, Staging } from "./staging.ts";
import { listStoppableInputs } from "./stoppable.ts";
import { TrackedInputs } from "./tracked-inputs.ts";

/** How often a load starts again because other writers changed the model or loaded some of its files. */
const MOST_ATTEMPTS = 5;

/** The receipts that bear on a load. */
async function receiptsFor(
  store: Store,
  cube: CubeState | undefined,
  options: BuildOptions,
): Promise<readonly Receipt[]> {
  return cube && options.append ? (await receiptsUnder(store, nextRetention(options, cube), cube)).read(store) : [];
}

/** What a load knows of its source. */
interface Attempt {
  /** Whether the source can be read another time. */
  isRepeatable: boolean;
  /** The keys of JSON that an earlier reading met. */
  keys?: KeyCensus;
}

/** One reading of the input, and what the store held when it began. */
class Load {
  readonly #context: DatabaseContext;
  readonly #options: BuildOptions;
  readonly #replace: DaySelection | undefined;
  readonly #started: CubeState | undefined;
  readonly #inputs: TrackedInputs;

  constructor(context: DatabaseContext, snapshot: Snapshot<CubeState>, inputs: TrackedInputs, options: BuildOptions) {
    refusePublished(context.snapshots.store, snapshot);
    this.#context = context;
    this.#options = options;
    this.#replace = options.replace === undefined ? undefined : parseDays(options.replace);
    this.#started = targetCube(snapshot, options);
    this.#inputs = inputs;
  }

  /** Gives no report if the input must be read again: because of another writer, or for keys that the model lacks. */
  async run(
    version: number,
    receipts: readonly Receipt[],
    attempt: Attempt,
  ): Promise<BuildReport | KeyCensus | undefined> {
    const inputs = this.#inputs;
    const { append, allowRepeats } = this.#options;
    try {
      // Only an append must know its files before it reads them. Any other load hashes them meanwhile.
      if (append) {
        await inputs.hash();
        await inputs.skipHeldFiles(receipts);
        if (this.#started && inputs.skipped.length > 0 && inputs.inputs.length === 0) {
          return this.#nothingAdded(this.#started.schema, version);
        }
      } else if (!allowRepeats) await inputs.skipZippedTwins();
      const hashRest = append ? undefined : inputs.hashWhileReading();
      const input = await openInput(inputs.inputs, this.#options, attempt.keys);
      return await this.#build(input, attempt, hashRest).finally(() => input.close());
    } finally {
      inputs.close();
    }
  }

  #nothingAdded(schema: CubeSchema, version: number): BuildReport {
    const nothing = {
      rows: 0,
      repeatedRows: 0,
      days: null,
      badRows: [],
      missingIds: {},
      lateKeys: [],
      replacedRows: 0,
      expired: null,
    };
    const { skipped, superseded } = this.#inputs;
    return { cube: schema.name, model: describeSchema(schema), ...nothing, skipped, superseded, version };
  }

  /** Whether none of the cube's rows stay, so that its model binds nothing. */
  #startsAnew(cube: CubeState | undefined): boolean {
    return this.#replace === "all" || (this.#options.model !== undefined && cube?.segments.length === 0);
  }

  async #build(
    input: InputTable,
    attempt: Attempt,
    hashRest?: () => Promise<unknown>,
  ): Promise<BuildReport | KeyCensus | undefined> {
    const { snapshots, memory } = this.#context;
    const options = { ...this.#options, memory: this.#options.memory ?? memory };
    const runner = new Runner(snapshots.store, input, options);
    let chosen: Awaited<ReturnType<typeof chooseModel>> | undefined;
    try {
      // The threads start while the model is chosen.
      await runner.scaleTo(input.bytes ?? 0);
      chosen = await chooseModel(input, this.#started, this.#options, this.#startsAnew(this.#started));
      if (this.#replace) checkSelection(chosen, this.#replace);
      this.#options.onModel?.(chosen.choice);
      const { schema, lookups } = chosen;
      // JSON may leave a stored column out. With no key for the time at all, it is more likely some other file.
      const stored = this.#started?.schema.columns.map(({ name }) => name);
      const knownColumns = stored?.filter((name) => name !== schema.time?.column);
      const segments = options.append ? this.#started?.segments : undefined;
      const sampled = await needsSamples(snapshots.store, schema, this.#inputs.inputs, segments);
      const request = { store: snapshots.store, schema, input, lookups, knownColumns, sampled };
      // Until now the threads have waited for this one, so it has had no time to spare.
      const hashed = hashRest?.();
      hashed?.catch(() => {});
      const build = await Build.extract(request, options, runner);
      const late = input.lateKeys(
        build.keys,
        schema.columns.map(({ name }) => name),
      );
      const isFirst = !this.#started || this.#startsAnew(this.#started);
      if (late.hasColumns && isFirst && chosen.choice.inferred && attempt.isRepeatable && !attempt.keys)
        return build.keys;
      if (this.#replace && !this.#options.skipOutside) {
        const held = (await this.#started?.receipts.read(snapshots.store)) ?? [];
        refuseStrays(
          build.coverage(),
          this.#replace,
          held,
          this.#inputs.inputs.map(({ name }) => name),
        );
      }
      if (this.#started && !this.#startsAnew(this.#started))
        refuseRetyping(snapshots.store.location, this.#started, build.schema);
      await Promise.all([hashed, this.#inputs.finishReading()]);
      if (this.#options.append && !this.#options.allowRepeats) await this.#inputs.refuseExtended(build);
      const report = await this.#commit(build);
      return report && { ...report, lateKeys: late.names };
    } finally {
      await Promise.all([runner.close(), chosen?.close()]);
    }
  }

  async #commit(build: Build): Promise<BuildReport | undefined> {
    const { snapshots } = this.#context;
    const { append, allowRepeats, signal } = this.#options;
    const replace = this.#replace;
    const coverage = build.coverage();
    const only = this.#options.skipOutside && replace !== "all" ? replace : undefined;
    const staging = new Staging(snapshots.store, { stage: (target) => build.stage({ ...target, only }) });
    const added = await this.#inputs.added(build);
    const change = async (base: Snapshot<CubeState>): Promise<StagedLoad | "held" | "stale"> => {
      const cube = targetCube(base, this.#options);
      if (cube ? cube.schema.name !== build.schema.name : this.#started) return "stale";
      const bound = cube && !this.#startsAnew(cube);
      const schema = bound ? reconcile(this.#started?.schema, cube.schema, build.schema) : build.schema;
      if (!schema) return "stale";
      const held = await receiptsFor(snapshots.store, cube, this.#options);
      const share = await this.#inputs.heldShare(held);
      if (share === "all") this.#inputs.skipAll(held);
      if (share !== "none") return share === "all" ? "held" : "stale";
      if (cube && !append && !replace && coverage.rows > 0) refuseOverlap(cube, coverage);
      const isKeyed = await keyFindsRepeats(snapshots.store, schema, append ? cube : undefined, coverage);
      const compareSamples = () => refuseRepeats(snapshots.store, schema, added, held);
      if (!allowRepeats && !isKeyed) await compareSamples();
      if (!allowRepeats) await refuseReplaced(snapshots.store, schema, added, held);
      let receipts = await writeReceipts(snapshots.store, added);
      if (only) receipts = receiptsWithin(receipts, only, (await cube?.receipts.read(snapshots.store)) ?? []);
      const applied = await staging.apply(base, cube, { schema, receipts, replace });
      try {
        // A key that dropped no row may be missing from them all.
        if (allowRepeats || (applied.repeatedRows > 0 && isKeyed)) return applied;
        if (isKeyed) await compareSamples();
        await checkHeldRows(this.#context, append ? cube : undefined, build, applied, added, held);
      } catch (error) {
        await staging.discard();
        throw error;
      }
      return applied;
    };

    let outcome = "stale" as Awaited<ReturnType<typeof change>>;
    const { version } = await snapshots.commit(
      replace ? "replace" : append ? "append" : "build",
      async (base, restage) => {
        if (restage) staging.forget();
        outcome = await change(base);
        return typeof outcome === "string" ? undefined : outcome.contents;
      },
      { signal },
    );
    if (outcome === "stale") return undefined;
    return outcome === "held" ? this.#nothingAdded(build.schema, version) : this.#finish(build, outcome, version);
  }

  async #finish(build: Build, outcome: StagedLoad, version: number): Promise<BuildReport> {
    const { badRows, missingIds } = build;
    const { schema, loaded, repeatedRows, replacedRows, expired } = outcome;
    const [rows, days] = [countRows(loaded), describeSpan(loaded)];
    const report = {
      ...this.#nothingAdded(schema, version),
      rows,
      repeatedRows,
      days,
      badRows,
      missingIds,
      replacedRows,
      expired,
    };
    const { memory = this.#context.memory, signal } = this.#options;
    try {
      // Idle workers would take the memory that the merge needs.
      await build.close();
      const merged = await mergeDue({ ...this.#context, memory }, { cube: schema.name, signal }, loaded);
      return { ...report, version: (await shrinkIfDue({ ...this.#context, memory })) ?? merged.version };
    } catch (error) {
      return { ...report, mergeError: error as Error };
    }
  }
}

/** Builds the rows of a source into a cube, in one commit, and then merges the windows that they complete. */
export async function load(context: DatabaseContext, source: Source, options: BuildOptions): Promise<BuildReport> {
  checkCallOptions("build", options);
  const { snapshots } = context;
  if (snapshots.store.readOnly) throw readOnlyError(snapshots.store.location);
  if (options.append && options.replace !== undefined) {
    throw new TriecubeError("INVALID_ARGUMENT", "A build cannot both append and replace. Give one of them.");
  }
  if (options.skipOutside && options.replace === undefined) {
    throw new TriecubeError("INVALID_ARGUMENT", "--skip-outside needs a range. Give one with --replace.");
  }
  if (options.model !== undefined) validateModel(options.model);
  let keys: KeyCensus | undefined;
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const inputs = await listStoppableInputs(source, options.signal);
    const [snapshot, receipts] = await snapshots.read(
      async (newest) => [newest, await receiptsFor(snapshots.store, targetCube(newest, options), options)] as const,
    );
    const tracked = new TrackedInputs(inputs, receipts, options);
    const isArrayOfRows = Array.isArray(source) && source.length > 1 && inputs.length === 1;
    const isRepeatable = isArrayOfRows || inputs.every(isFile);
    const outcome = await new Load(context, snapshot, tracked, options).run(snapshot.version, receipts, {
      isRepeatable,
      keys,
    });
    if (outcome instanceof KeyCensus) keys = outcome;
    else if (outcome) return outcome;
    if (!isRepeatable) break;
  }
  throw new TriecubeError(
    "CONFLICT",
    "The cube holds a part of this input by now, or another writer changed its model. Nothing was committed: build again, from files if these were streams.",
  );
}
