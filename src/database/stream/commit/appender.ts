// Adds small batches of rows to one cube, one commit after another. Streams and posts both go through it.
import { Build, type BuildTarget, type Staged } from "../../../cube/build/build.ts";
import { retypedColumn } from "../../../cube/model/change.ts";
import { type CubeSchema, typeOf } from "../../../cube/model/schema.ts";
import type { SegmentEntry } from "../../../cube/segment/segment.ts";
import { columnKey, type InputFile, type InputTable, KeyCensus, openInput } from "../../../input/index.ts";
import type { Snapshot } from "../../../store/manifest.ts";
import { refusePublished } from "../../../store/published.ts";
import { reconcile, refuseRetyping } from "../../load/admission.ts";
import { type ChosenModel, chooseModel, targetCube } from "../../load/choose-model.ts";
import type { ModelChoice, ModelOptions } from "../../load/options.ts";
import { Staging } from "../../load/staging.ts";
import { type CubeState, type DatabaseContext, findCube, withCube } from "../../state/cube-state.ts";
import { widenOverStored } from "../../state/widening.ts";

/** Rows that have been read, and the cube as it was then. */
export interface ReadBatch {
  build: Build;
  schema: CubeSchema;
  started: CubeState | undefined;
  /** The columns and keys of the rows that the model lacks. */
  leftOut: string[];
}

/** What a commit of batches is to do beside adding their rows. */
export interface AppendRequest {
  /** Gives the other changes to the cube as it is in the commit, or `undefined` to commit nothing. */
  amend(cube: CubeState | undefined): Promise<Partial<CubeState> | undefined>;
  /** Changes what was staged. */
  filter?(staged: Staged, schema: CubeSchema): Promise<Staged>;
}

export type Appended = { version: number; loaded: SegmentEntry[] } | "refused" | "stale";

/** The schema with some columns held to their stored types, so that a value that does not fit is a bad row. */
const pinned = (schema: CubeSchema, names: readonly string[]): CubeSchema => ({
  ...schema,
  columns: schema.columns.map((column) => (names.includes(column.name) ? { ...column, declared: true } : column)),
});

function leftOutOf(input: InputTable, { schema, keys }: Build): string[] {
  const kept = new Set(schema.columns.map(({ name }) => columnKey(name)));
  const names = [...input.columns, ...input.rare, ...input.lateKeys(keys, []).names];
  return names.filter((name) => !kept.has(columnKey(name)));
}

export class Appender {
  readonly #context: DatabaseContext;
  readonly #options: ModelOptions;
  /** The cube's name, once a commit has put the options' model into effect. From then on the stored one holds. */
  #settled: string | undefined;

  constructor(context: DatabaseContext, options: ModelOptions, settled?: string) {
    this.#context = context;
    this.#options = options;
    this.#settled = settled;
  }

  cubeIn(snapshot: Snapshot<CubeState>): CubeState | undefined {
    refusePublished(this.#context.snapshots.store, snapshot);
    return this.#settled === undefined ? targetCube(snapshot, this.#options) : findCube(snapshot, this.#settled);
  }

  /** The model for the next batch. `sample` opens its rows, and is called only if something must be inferred. */
  async model(
    cube: CubeState | undefined,
    sample: () => Promise<InputTable>,
  ): Promise<Omit<ChosenModel, "choice"> & { choice?: ModelChoice }> {
    const { cube: name, encoding, delimiter, quoting, dateOrder, decimalMark, ifAmbiguous, ...changes } = this.#options;
    const isAsStored = this.#settled !== undefined || Object.values(changes).every((value) => value === undefined);
    if (cube && isAsStored) return { schema: cube.schema, lookups: new Map(cube.lookups), close: async () => {} };
    const isAnew = this.#options.model !== undefined && cube?.segments.length === 0;
    return chooseModel(await sample(), cube, { ...this.#options, cube: this.#settled ?? name }, isAnew);
  }

  open(files: InputFile[]): Promise<InputTable> {
    return openInput(files, this.#options);
  }

  /** Reads files, and throws unless their rows can join the cube. Close its `build` afterwards. */
  async read(
    files: InputFile[],
    started: CubeState | undefined,
    { schema, lookups }: Pick<ChosenModel, "schema" | "lookups">,
    { maxBadRows, knownColumns }: { maxBadRows: number; knownColumns: string[] },
  ): Promise<ReadBatch> {
    const { snapshots, memory } = this.#context;
    const { store } = snapshots;
    const held = started?.segments.length ? started : undefined;
    for (const pins: string[] = []; ; ) {
      // The model says which keys to read, and reading finds the others, so JSON needs no survey.
      const keys = files.every(({ format }) => format === "jsonl") ? new KeyCensus() : undefined;
      const input = await openInput(files, this.#options, keys);
      const request = { store, schema: pinned(schema, pins), input, lookups, knownColumns, partial: true };
      const build = await Build.extract(request, { memory, maxBadRows });
      const retyped = retypedColumn(held?.schema ?? schema, build.schema)?.name ?? retypedId(schema, build.schema);
      try {
        if (retyped && !pins.includes(retyped) && typeOf(schema, retyped).kind !== "unknown") pins.push(retyped);
        else {
          const columns = build.schema.columns.map((column) =>
            pins.includes(column.name) ? { ...column, declared: false } : column,
          );
          const read = { ...build.schema, columns };
          if (held) refuseRetyping(store.location, held, read);
          if (held) await widenOverStored(store, held, read);
          return { build, schema: read, started, leftOut: leftOutOf(input, build) };
        }
      } catch (error) {
        await build.close();
        throw error;
      }
      await build.close();
    }
  }

  /** Commits batches. They are "stale" if the model changed after they were read, and "refused" if `amend` says so. */
  async commit(batches: readonly ReadBatch[], { amend, filter }: AppendRequest): Promise<Appended> {
    const { snapshots } = this.#context;
    const stagings = batches.map(({ build, schema }) => {
      const stage = async (target: BuildTarget): Promise<Staged> => {
        // The segment is soon merged, and gets its cuboids then.
        const staged = await build.stage({ ...target, cuboids: [], mergeRuns: false });
        return filter ? filter(staged, schema) : staged;
      };
      return new Staging(snapshots.store, { stage });
    });
    let outcome = "stale" as SegmentEntry[] | "refused" | "stale";
    let name = this.#settled;
    const change = async (base: Snapshot<CubeState>, restage: boolean) => {
      let [contents, cube] = [base, this.cubeIn(base)];
      const amendment = await amend(cube);
      outcome = amendment ? "stale" : "refused";
      if (
        !amendment ||
        batches.some(({ started }) => JSON.stringify(started?.lookups) !== JSON.stringify(cube?.lookups))
      )
        return undefined;
      const loaded: SegmentEntry[] = [];
      for (const [index, { started, schema: read }] of batches.entries()) {
        const schema = cube ? reconcile(started?.schema, cube.schema, read) : read;
        if (!schema) return undefined;
        if (restage) stagings[index].forget();
        const applied = await stagings[index].apply(contents, cube, { schema, receipts: [] });
        contents = { ...base, ...applied.contents };
        cube = findCube(contents, schema.name);
        loaded.push(...applied.loaded);
      }
      outcome = loaded;
      if (batches.length > 0) name = cube?.schema.name;
      return cube && withCube(contents, { ...cube, ...amendment });
    };
    const { version } = await snapshots.commit("stream", change, { tidy: false });
    if (typeof outcome === "string") {
      await Promise.all(stagings.map((staging) => staging.discard()));
      return outcome;
    }
    this.#settled = name;
    return { version, loaded: outcome };
  }
}

/** A distinct column whose keys would no longer be of its dictionary's type. */
function retypedId(stored: CubeSchema, built: CubeSchema): string | undefined {
  const keyOf = (schema: CubeSchema, column: string): string => {
    const type = typeOf(schema, column);
    return `${type.kind} ${"scale" in type && type.scale}`;
  };
  const isRetyped = (column: string): boolean =>
    typeOf(stored, column).kind !== "unknown" && keyOf(stored, column) !== keyOf(built, column);
  return stored.distinct.find(({ column }) => isRetyped(column))?.column;
}
