// Everything but queries loads on first use, so that a process that only asks starts quickly.

import type * as Analysis from "../analysis/index.ts";
import { DEFAULT_MEMORY } from "../cube/build/options.ts";
import { CubeCache } from "../cube/scan/cube-cache.ts";
import type { CubeTable } from "../cube/scan/request.ts";
import { TriecubeError } from "../errors.ts";
import type { Source } from "../input/index.ts";
import type { ExportOptions } from "../output/export.ts";
import type { ThreadExecutor } from "../runtime/executor.ts";
import { MemoryPool } from "../runtime/memory-pool.ts";
import type { ExplainOptions, QueryPlan } from "../sql/explain/plan.ts";
import type { Catalog, ColumnarResult, CubeRead, QueryOptions, QueryResult, ResultRow } from "../sql/index.ts";
import { readAhead } from "../sql/read-ahead.ts";
import type { Snapshot } from "../store/manifest.ts";
import { memoryStore } from "../store/memory-store.ts";
import { Snapshots } from "../store/snapshots.ts";
import type { Store } from "../store/store.ts";
import type { VacuumOptions, VacuumReport } from "../store/vacuum.ts";
import { OPTION, requireOptions } from "../values/options.ts";
import type { Advice, AdviseOptions, PastQuery } from "./advise/advise.ts";
import type { EraseOptions, EraseReport } from "./erase/options.ts";
import type { BuildOptions, BuildReport } from "./load/options.ts";
import type { DaysReport, DropOptions } from "./maintenance/drop.ts";
import type { StoreInfo } from "./maintenance/info.ts";
import type { MergeOptions, MergeReport } from "./maintenance/merge.ts";
import type { Upkeep } from "./maintenance/options.ts";
import type { RestoreOptions, RestoreReport } from "./maintenance/restore.ts";
import type { VerifyReport } from "./maintenance/verify.ts";
import type { PublishOptions, PublishReport } from "./publish/publish.ts";
import type { RebuildOptions, RebuildReport } from "./rebuild/options.ts";
import type { DatabaseSnapshot, QueryDescription } from "./snapshot.ts";
import { type CubeChoice, type CubeState, cubesOf, type DatabaseContext, requireCube } from "./state/cube-state.ts";
import { StoredCube } from "./state/cube-table.ts";
import type { StreamOptions, StreamReport, StreamSource } from "./stream/options.ts";
import type { PostOptions, PostReport, Posts } from "./stream/posts.ts";

const DEFAULT_LOG_LENGTH = 10_000;

/** How to open a database. */
export interface OpenOptions {
  /** The memory budget of builds, merges and queries, in bytes. 1 GiB by default. */
  memory?: number;
  /** How many threads a large query uses. By default, one for each core. */
  workers?: number;
  /** Keeps the latest 10,000 answered queries in `queryLog`, or as many as given. */
  queryLog?: boolean | number;
}

/** A query that was answered. */
export interface LoggedQuery {
  sql: string;
  params?: unknown[];
  milliseconds: number;
}

/** The cubes and global dictionaries of one store. Each call sees the newest commit, whoever made it. */
export class Database {
  readonly #context: DatabaseContext;
  readonly #logLength: number;
  #log: LoggedQuery[] = [];
  /** Absent once the database is closed. */
  #cache: CubeCache | undefined;
  #queries: { DatabaseSnapshot: typeof DatabaseSnapshot } | undefined;
  #catalogs = new WeakMap<Snapshot<CubeState>, Catalog>();
  /** The earlier version that was last asked for, as a transaction asks for it again with each query. */
  #earlier: Snapshot<CubeState> | undefined;
  #posts: Promise<Posts> | undefined;
  #threads: Promise<ThreadExecutor | undefined> | undefined;
  readonly #startThreads: Catalog["threads"];

  /** Use `open`. */
  constructor(store: Store, { memory = DEFAULT_MEMORY, workers, queryLog = false }: OpenOptions) {
    requireOptions("open", { memory, workers }, { memory: OPTION.bytes, workers: OPTION.count });
    this.#startThreads = async () => (this.#threads ??= store.host?.queryThreads(store, memory, workers));
    this.#context = { snapshots: new Snapshots(store), memory };
    this.#logLength = queryLog === true ? DEFAULT_LOG_LENGTH : Number(queryLog);
    this.#cache = new CubeCache(new MemoryPool(memory), () => store.host?.sharedKernel?.(workers));
  }

  /** The latest answered queries, oldest first, if `open` was asked to keep them. */
  get queryLog(): LoggedQuery[] {
    return this.#log.slice(-this.#logLength);
  }

  /** Adds the rows of a source to a cube, all or none of them. */
  async build(source: Source, options: BuildOptions = {}): Promise<BuildReport> {
    return (await import("./load/load.ts")).load(this.#open(), source, options);
  }

  /** Adds rows as they come, in a commit every second, until the source ends or `signal` aborts. */
  async stream(source: StreamSource, options: StreamOptions = {}): Promise<StreamReport> {
    return (await import("./stream/stream.ts")).stream(this.#open(), source, options);
  }

  /** Adds a few rows of JSON Lines or CSV to a cube, all or none. Posts that come at once share a commit. */
  async post(body: Uint8Array | string, options: PostOptions = {}): Promise<PostReport> {
    const context = this.#open();
    this.#posts ??= import("./stream/posts.ts").then(({ Posts }) => new Posts(context));
    return (await this.#posts).add(body, options);
  }

  /** Answers a SELECT statement exactly, or refuses it. `params` are the values of `$1`, `$2` and so on. */
  async query<Row = ResultRow>(sql: string, params?: unknown[], options?: QueryOptions): Promise<QueryResult<Row>> {
    const start = performance.now();
    const result = await this.#read((version) => version.query<Row>(sql, params, options));
    if (this.#logLength > 0) {
      this.#log.push({ sql, params, milliseconds: performance.now() - start });
      if (this.#log.length >= 2 * this.#logLength) this.#log = this.queryLog;
    }
    return result;
  }

  /** Answers a SELECT statement some rows at a time, so that a result of any size takes little memory. */
  async *batches<Row = ResultRow>(
    sql: string,
    params?: unknown[],
    options?: QueryOptions,
  ): AsyncGenerator<QueryResult<Row>, void> {
    yield* (await this.snapshot()).batches<Row>(sql, params, options);
  }

  /** A query's result as the bytes of a CSV, JSON, Arrow or Parquet file, a piece at a time. */
  async *export(sql: string, params: unknown[] | undefined, options: ExportOptions): AsyncGenerator<Uint8Array, void> {
    const write = (await import("../output/export.ts")).exporter(options);
    yield* write(await this.columnar(sql, params, { signal: options.signal }));
  }

  /** As `DatabaseSnapshot.columnar`. It runs up to the first batch, and starts again if a vacuum gets in the way. */
  async columnar(sql: string, params?: unknown[], options?: QueryOptions): Promise<ColumnarResult> {
    return this.#read(async (version) => {
      const { columns, batches } = await version.columnar(sql, params, options);
      return { columns, batches: await readAhead(batches) };
    });
  }

  /** The types of a statement's parameters and result columns. It reads no data. */
  async describe(sql: string): Promise<QueryDescription> {
    return (await this.snapshot()).describe(sql);
  }

  /** Runs a query and says what it read: segments, cuboids, cells and ids. */
  async explain(sql: string, params?: unknown[]): Promise<CubeRead[]> {
    return this.#read((version) => version.explain(sql, params));
  }

  /** The steps by which a query would be answered. With `analyze` it runs once, and each step has its rows and time. */
  async plan(sql: string, params?: unknown[], options?: ExplainOptions): Promise<QueryPlan> {
    return this.#read((version) => version.plan(sql, params, options));
  }

  /** One version of the store, by default the newest, for queries that must all see the same rows. */
  async snapshot(version?: number): Promise<DatabaseSnapshot> {
    const { snapshots } = this.#open();
    const newest = await snapshots.newest();
    if (version === undefined || version === newest.version) return this.#versionOf(newest);
    if (this.#earlier?.version !== version) this.#earlier = await snapshots.at(version);
    return this.#versionOf(this.#earlier);
  }

  /** The cohort triangle: of the users who started in each period, how many were active in each later one. */
  async retention(options: Analysis.RetentionOptions = {}): Promise<Analysis.Report<Analysis.RetentionRow>> {
    return this.#analyse(options, ({ retention }, subject) => retention(subject, options));
  }

  /** For each period: its users, those of a trailing window and of all time, and the new, returning and lapsed. */
  async rolling(options: Analysis.RollingOptions = {}): Promise<Analysis.Report<Analysis.RollingRow>> {
    return this.#analyse(options, ({ rolling }, subject) => rolling(subject, options));
  }

  /** How many users did the first step, and also each further one. Order within one time grain is not known. */
  async funnel(options: Analysis.FunnelOptions): Promise<Analysis.FunnelReport> {
    return this.#analyse(options, ({ funnel }, subject) => funnel(subject, options));
  }

  /** The original ids of a cohort, to read with `for await`. */
  async members(options: Analysis.MembersOptions = {}): Promise<Analysis.Members> {
    return this.#analyse(options, ({ members }, subject) => members(subject, options));
  }

  /** Takes out `2026-01-03`, `FROM..TO` or `all`. `restore` brings it back until it is vacuumed. */
  async drop(days: string, options: DropOptions = {}): Promise<DaysReport> {
    return (await import("./maintenance/drop.ts")).drop(await this.#openFor("drop", options), days, options);
  }

  /** Puts back what a drop or a replace took out. Other days stay as they are now. */
  async restore(options: RestoreOptions = {}): Promise<RestoreReport> {
    return (await import("./maintenance/restore.ts")).restore(await this.#openFor("restore", options), options);
  }

  /** Applies a new model to stored days, from their rows alone. It is one commit, which `restore` undoes. */
  async rebuild(options: RebuildOptions = {}): Promise<RebuildReport> {
    return (await import("./rebuild/rebuild.ts")).rebuild(this.#open(), options);
  }

  /** Removes values of a distinct column for good: their rows, all that only those held, and every older version. */
  async erase(options: EraseOptions): Promise<EraseReport> {
    const context = await this.#openFor("erase", options);
    return (await import("./erase/erase.ts")).erase(context, options).finally(() => (this.#earlier = undefined));
  }

  /** Makes fewer, larger segments out of the stored ones. No answer changes. */
  async merge(options: MergeOptions = {}): Promise<MergeReport> {
    return (await import("./maintenance/merge.ts")).merge(await this.#openFor("merge", options), options);
  }

  /** Proposes aggregation groups and cuboids for a history of queries, by default `queryLog`, and can build them. */
  async advise(history: Iterable<PastQuery> = this.queryLog, options: AdviseOptions = {}): Promise<Advice> {
    return (await import("./advise/advise.ts")).advise(this.#open(), history, options);
  }

  /** Deletes old versions, and the files and dictionary values that no kept version and no running writer needs. */
  async vacuum(options: VacuumOptions = {}): Promise<VacuumReport> {
    return (await import("./shrink/shrink.ts")).vacuumAndShrink(await this.#openFor("vacuum", options), options);
  }

  /** Checks every checksum, and that each dictionary holds each value once. Throws if anything is damaged. */
  async verify(): Promise<VerifyReport> {
    return (await import("./maintenance/verify.ts")).verify(this.#open());
  }

  /** The cubes, with their models, segments and cuboids, and the dictionaries, all with their sizes. */
  async info(): Promise<StoreInfo> {
    return (await import("./maintenance/info.ts")).info(this.#open());
  }

  /** Copies the newest version to a store for others to read, by default without what tells who its users are. */
  async publish(target: Store, options: PublishOptions = {}): Promise<PublishReport> {
    const [{ publish }, context] = [await import("./publish/publish.ts"), await this.#openFor("publish", options)];
    return publish(context, (snapshot, cube) => this.#newCatalog(snapshot, [cube]), target, options);
  }

  /** Lets go of the caches at once, as the garbage collector would, and waits for posts that are under way. */
  async close(): Promise<void> {
    const cache = this.#cache;
    this.#cache = undefined;
    this.#catalogs = new WeakMap();
    await cache?.close();
    await (await this.#posts)?.finish();
    await (await this.#threads)?.close();
  }

  #open(): DatabaseContext {
    if (this.#cache) return this.#context;
    throw new TriecubeError("INVALID_ARGUMENT", "The database is closed. Open it again.");
  }

  async #openFor(call: Upkeep, options: unknown): Promise<DatabaseContext> {
    (await import("./maintenance/options.ts")).checkUpkeepOptions(call, options);
    return this.#open();
  }

  #newCatalog(snapshot: Snapshot<CubeState>, cubes: CubeState[]): Catalog {
    const { store } = this.#open().snapshots;
    const cache = this.#cache as CubeCache;
    const tables = cubes.map((cube) => new StoredCube(store, snapshot, cube, cache));
    return { tables, pool: cache.pool, scratch: store.host?.scratchSpace, threads: this.#startThreads };
  }

  #catalogOf(snapshot: Snapshot<CubeState>): Catalog {
    const catalog = this.#catalogs.get(snapshot) ?? this.#newCatalog(snapshot, cubesOf(snapshot));
    this.#catalogs.set(snapshot, catalog);
    return catalog;
  }

  async #analyse<Result>(
    choice: CubeChoice | undefined,
    run: (analyses: typeof Analysis, subject: Analysis.Subject) => Promise<Result>,
  ): Promise<Result> {
    const analyses = await import("../analysis/index.ts");
    return this.#open().snapshots.read((snapshot) => {
      const { schema } = requireCube(snapshot, choice?.cube);
      const catalog = this.#catalogOf(snapshot);
      return run(analyses, {
        catalog,
        table: catalog.tables.find((table) => table.schema.name === schema.name) as CubeTable,
      });
    });
  }

  /** Runs `work` on one snapshot, which it keeps while others commit. */
  #read<Result>(work: (version: DatabaseSnapshot) => Promise<Result>): Promise<Result> {
    return this.#open().snapshots.read(async (snapshot) => work(await this.#versionOf(snapshot)));
  }

  /** SQL loads with the first query, so that a build starts without it. */
  async #versionOf(snapshot: Snapshot<CubeState>): Promise<DatabaseSnapshot> {
    this.#queries ??= await import("./snapshot.ts");
    return new this.#queries.DatabaseSnapshot(snapshot.version, this.#catalogOf(snapshot));
  }
}

/** Opens the database in a store. With no store, it lives in memory. */
export async function open(store: Store = memoryStore(), options: OpenOptions = {}): Promise<Database> {
  return new Database(store, options);
}
