// A build from the database's side: choose the model, read the input once, then commit against the newest snapshot.
import { Build } from "../../cube/build/build.ts";
import { describeSchema } from "../../cube/model/describe.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { validateModel } from "../../cube/model/validate.ts";
import { describeSpan } from "../../cube/segment/days.ts";
import { stoppedError, TriecubeError } from "../../errors.ts";
import { type InputTable, isFile, type OpenedInput, openInput, type Source } from "../../input/index.ts";
import { readOnlyError } from "../../store/file-errors.ts";
import type { Snapshot } from "../../store/manifest.ts";
import { refusePublished } from "../../store/published.ts";
import { requireKnownOptions } from "../../values/options.ts";
import { mergeDue } from "../maintenance/merge.ts";
import { checkSelection } from "../maintenance/remove-days.ts";
import { OPTION_NAMES } from "../option-names.ts";
import { type CubeState, countRows, type DatabaseContext, type Receipt } from "../state/cube-state.ts";
import { type DaySelection, holdsDays, parseDays } from "../state/days.ts";
import { reconcile, refuseOverlap, refuseRetyping, refuseStrays } from "./admission.ts";
import { chooseModel, nextRetention, targetCube } from "./choose-model.ts";
import { finishReading, hashWhileReading, readFingerprints, type TrackedInput, track } from "./fingerprints.ts";
import type { BuildOptions, BuildReport } from "./options.ts";
import { canJudge, findStart, isHeld, receiptsUnder } from "./receipts.ts";
import { type Outcome, Staging } from "./staging.ts";
import { listStoppableInputs } from "./stoppable.ts";

/** How often a load starts again because other writers changed the model or loaded some of its files. */
const MOST_ATTEMPTS = 5;

/** One reading of the input, and what the store held when it began. */
class Load {
  readonly #context: DatabaseContext;
  readonly #options: BuildOptions;
  readonly #replace: DaySelection | undefined;
  readonly #started: CubeState | undefined;
  readonly #skipped: string[] = [];
  #inputs: TrackedInput[];
  #ended = false;

  constructor(context: DatabaseContext, snapshot: Snapshot<CubeState>, inputs: OpenedInput[], options: BuildOptions) {
    refusePublished(context.snapshots.store, snapshot);
    this.#context = context;
    this.#options = options;
    this.#replace = options.replace === undefined ? undefined : parseDays(options.replace);
    this.#started = targetCube(snapshot, options);
    const receipts = (options.append && this.#started?.receipts) || [];
    const heldNames = new Set(receipts.map(({ name }) => name));
    // Trying each receipt as the start of each file is quadratic, so a file that is likely held is only hashed whole.
    this.#inputs = inputs.map((input) => track(input, isFile(input) && heldNames.has(input.name) ? [] : receipts));
    if (!options.append) this.#inputs = this.#inputs.map(hashWhileReading);
  }

  /** Gives `undefined` if another writer made it necessary to read the input again. */
  async run(version: number): Promise<BuildReport | undefined> {
    const hashed = this.#hash(this.#inputs);
    // Only an append must know its files before it reads them. Any other load hashes them meanwhile.
    hashed.catch(() => {});
    try {
      if (this.#options.append) {
        await hashed;
        await this.#skipHeldFiles();
        if (this.#started && this.#skipped.length > 0 && this.#inputs.length === 0) {
          return this.#nothingAdded(this.#started.schema, version);
        }
      }
      const input = await openInput(
        this.#inputs.map((tracked) => tracked.input),
        this.#options,
      );
      return await this.#build(input, hashed).finally(() => input.close());
    } finally {
      this.#ended = true;
      for (const { rest, shared } of this.#inputs) {
        shared?.release();
        rest?.return(undefined).catch(() => {});
      }
    }
  }

  async #hash(inputs: TrackedInput[]): Promise<void> {
    const { signal, host } = this.#options;
    await readFingerprints(inputs, host, () => this.#ended || signal?.aborted);
    if (signal?.aborted) throw stoppedError(signal);
  }

  #receiptsOf(cube: CubeState): Receipt[] {
    return receiptsUnder(nextRetention(this.#options, cube), cube);
  }

  async #skipHeldFiles(): Promise<void> {
    const seen = new Set<string>();
    const receipts = this.#started ? this.#receiptsOf(this.#started) : [];
    this.#inputs = this.#inputs.filter(({ input, fingerprint }) => {
      if (!fingerprint || !isFile(input)) return true;
      const held = seen.has(fingerprint.hash) || isHeld(input.name, fingerprint, receipts);
      seen.add(fingerprint.hash);
      if (held) this.#skipped.push(input.name);
      return !held;
    });
    // Refuses a file that has grown under its old name before its rows are read.
    if (this.#started) await this.#heldShare(this.#started);
  }

  #nothingAdded(schema: CubeSchema, version: number): BuildReport {
    const nothing = { rows: 0, days: null, badRows: [], replacedRows: 0, expired: null };
    return { cube: schema.name, model: describeSchema(schema), ...nothing, skipped: this.#skipped, version };
  }

  /** Whether none of the cube's rows stay, so that its model binds nothing. */
  #startsAnew(cube: CubeState | undefined): boolean {
    return this.#replace === "all" || (this.#options.model !== undefined && cube?.segments.length === 0);
  }

  async #build(input: InputTable, hashed: Promise<void>): Promise<BuildReport | undefined> {
    const { snapshots, memory } = this.#context;
    const chosen = await chooseModel(input, this.#started, this.#options, this.#startsAnew(this.#started));
    let build: Build | undefined;
    try {
      if (this.#replace) checkSelection(chosen, this.#replace);
      this.#options.onModel?.(chosen.choice);
      const options = { ...this.#options, memory: this.#options.memory ?? memory };
      const { schema, lookups } = chosen;
      // JSON may leave a stored column out. With no key for the time at all, it is more likely some other file.
      const stored = this.#started?.schema.columns.map(({ name }) => name);
      const knownColumns = stored?.filter((name) => name !== schema.time?.column);
      build = await Build.extract({ store: snapshots.store, schema, input, lookups, knownColumns }, options);
      if (this.#replace) refuseStrays(build.coverage(), this.#replace);
      if (this.#started && !this.#startsAnew(this.#started)) refuseRetyping(this.#started.schema, build.schema);
      await Promise.all([hashed, finishReading(this.#inputs)]);
      if (this.#options.append) await this.#refuseExtendedInputs(build);
      return await this.#commit(build);
    } finally {
      await Promise.all([build?.close(), chosen.close()]);
    }
  }

  #receipts(build: Build): Receipt[] {
    return this.#inputs.flatMap(({ input, fingerprint }, index) => {
      const { rows, days, undated } = build.coverage(index);
      if (!fingerprint || rows === 0) return [];
      return [{ name: input.name, bytes: fingerprint.bytes, hash: fingerprint.hash, days, undated }];
    });
  }

  /** Refuses a file that starts with another input. Only one that has all the other's days is hashed again to tell. */
  async #refuseExtendedInputs(build: Build): Promise<void> {
    const receipts = this.#receipts(build);
    const suspects = this.#inputs.flatMap(({ input, fingerprint }, index) => {
      if (!fingerprint || !isFile(input)) return [];
      const { days } = build.coverage(index);
      const starts = receipts.filter((other) => other.bytes < fingerprint.bytes && holdsDays(days, other.days));
      return starts.length > 0 ? [track(input, starts)] : [];
    });
    await this.#hash(suspects);
    for (const { input, fingerprint } of suspects) {
      const start = fingerprint && findStart(fingerprint, receipts);
      if (!start) continue;
      throw new TriecubeError(
        "OVERLAP",
        `${input.name} only extends ${start.name}, whose rows would count twice. Leave out ${start.name}.`,
      );
    }
  }

  /** Whether the cube holds all, some or none of the inputs, now that streams have been read too. */
  async #heldShare(cube: CubeState): Promise<"all" | "some" | "none"> {
    const receipts = this.#receiptsOf(cube);
    const unsure = this.#inputs.filter(
      ({ input, fingerprint }) =>
        isFile(input) && !receipts.every((receipt) => fingerprint && canJudge(fingerprint, receipt)),
    );
    for (const tracked of unsure) tracked.request = track(tracked.input, receipts).request;
    await this.#hash(unsure);
    const held = this.#inputs.filter(
      ({ input, fingerprint }) => fingerprint && isHeld(input.name, fingerprint, receipts),
    ).length;
    return held === 0 ? "none" : held === this.#inputs.length ? "all" : "some";
  }

  async #commit(build: Build): Promise<BuildReport | undefined> {
    const { snapshots } = this.#context;
    const { append, signal } = this.#options;
    const replace = this.#replace;
    const coverage = build.coverage();
    const staging = new Staging(snapshots.store, build);
    const change = async (base: Snapshot<CubeState>): Promise<Outcome | "held" | "stale"> => {
      const cube = targetCube(base, this.#options);
      if (cube ? cube.schema.name !== build.schema.name : this.#started) return "stale";
      const bound = cube && !this.#startsAnew(cube);
      const schema = bound ? reconcile(this.#started?.schema, cube.schema, build.schema) : build.schema;
      if (!schema) return "stale";
      if (cube && append) {
        const share = await this.#heldShare(cube);
        if (share !== "none") return share === "all" ? "held" : "stale";
      }
      if (cube && !append && !replace && coverage.rows > 0) refuseOverlap(cube, coverage);
      return staging.apply(base, cube, { schema, receipts: this.#receipts(build), replace });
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
    if (outcome !== "held") return this.#finish(build, outcome, version);
    this.#skipped.push(...this.#inputs.map(({ input }) => input.name));
    return this.#nothingAdded(build.schema, version);
  }

  async #finish(build: Build, outcome: Outcome, version: number): Promise<BuildReport> {
    const { badRows } = build;
    const { schema, loaded, replacedRows, expired } = outcome;
    const [rows, days] = [countRows(loaded), describeSpan(loaded)];
    const report = { ...this.#nothingAdded(schema, version), rows, days, badRows, replacedRows, expired };
    const { memory = this.#context.memory, signal } = this.#options;
    try {
      // Idle workers would take the memory that the merge needs.
      await build.close();
      const merged = await mergeDue({ ...this.#context, memory }, { cube: schema.name, signal }, loaded);
      return { ...report, version: merged.version };
    } catch (error) {
      return { ...report, mergeError: error as Error };
    }
  }
}

/** Builds the rows of a source into a cube, in one commit, and then merges the windows that they complete. */
export async function load(context: DatabaseContext, source: Source, options: BuildOptions): Promise<BuildReport> {
  requireKnownOptions("build", options, OPTION_NAMES.build);
  const { snapshots } = context;
  if (snapshots.store.readOnly) throw readOnlyError(snapshots.store.location);
  if (options.append !== undefined && typeof options.append !== "boolean") {
    throw new TriecubeError("INVALID_ARGUMENT", `append is ${JSON.stringify(options.append)}. Give true or false.`);
  }
  if (options.append && options.replace !== undefined) {
    throw new TriecubeError("INVALID_ARGUMENT", "A build cannot both append and replace. Give one of them.");
  }
  if (options.model !== undefined) validateModel(options.model);
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const [inputs, snapshot] = [await listStoppableInputs(source, options.signal), await snapshots.newest()];
    const report = await new Load(context, snapshot, inputs, options).run(snapshot.version);
    if (report) return report;
    const isArrayOfRows = Array.isArray(source) && source.length > 1 && inputs.length === 1;
    if (!isArrayOfRows && !inputs.every(isFile)) break;
  }
  throw new TriecubeError(
    "CONFLICT",
    "The cube holds a part of this input by now, or another writer changed its model. Nothing was committed: build again, from files if these were streams.",
  );
}
