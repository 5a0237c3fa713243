// Writes the merges that go on beside a stream. Large ones go to another thread, if the runtime lends one, so that the
// stream's commits stay on time.
import type { BuildHost } from "../../cube/build/schedule/host.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { rewriteSegments } from "../../cube/write/rewrite.ts";
import { mergeRuns } from "../../global-dictionary/merge-runs.ts";
import type { Executor } from "../../runtime/executor.ts";
import type { DictionaryState } from "../../store/manifest.ts";
import type { OwnedSpace } from "../../store/store.ts";
import { countRows, type DatabaseContext } from "../state/cube-state.ts";

/** A merge of fewer rows or keys holds this thread up for only some hundredths of a second. */
const LEAST_FOR_A_THREAD = 200_000;
/** A smaller segment is scanned about as quickly as a cuboid of it would be, and is soon merged again. */
const LEAST_ROWS_FOR_CUBOIDS = 16_384;

export class Merger {
  readonly #context: DatabaseContext;
  #executor: Promise<Executor | undefined> | undefined;
  #space: Promise<OwnedSpace> | undefined;

  constructor(context: DatabaseContext) {
    this.#context = context;
  }

  async #executorFor(size: number): Promise<Executor | undefined> {
    const { snapshots, memory } = this.#context;
    // The host that Node gives a store serves builds too.
    const host: Partial<BuildHost> | undefined = snapshots.store.host;
    if (size < LEAST_FOR_A_THREAD || !host?.executor) return undefined;
    const scratchSpace = (): Promise<OwnedSpace> => (this.#space ??= host.scratchSpace?.() as Promise<OwnedSpace>);
    this.#executor ??= host.executor({
      store: snapshots.store,
      scratchSpace,
      bytes: 0,
      memory: memory / 2,
      workers: undefined,
      background: true,
    });
    return this.#executor;
  }

  async #run<Result>(size: number, kind: string, input: object, here: () => Promise<Result>): Promise<Result> {
    const executor = await this.#executorFor(size);
    return executor ? (executor.run({ kind, input }, () => {}) as Promise<Result>) : here();
  }

  segments(schema: CubeSchema, segments: SegmentEntry[]): Promise<SegmentEntry | undefined> {
    const rows = countRows(segments);
    const cuboids = rows < LEAST_ROWS_FOR_CUBOIDS ? [] : undefined;
    const { store } = this.#context.snapshots;
    return this.#run(rows, "merge", { schema, segments, cuboids }, () =>
      rewriteSegments(store, schema, segments, { cuboids }),
    );
  }

  /** `state` holds just the runs to merge. */
  runs(state: DictionaryState): Promise<DictionaryState> {
    const { snapshots, memory } = this.#context;
    return this.#run(state.size, "compact", { state, pageBytes: memory / 16 }, () => mergeRuns(snapshots.store, state));
  }

  async close(): Promise<void> {
    await this.#executor?.then((executor) => executor?.close()).catch(() => {});
    await this.#space?.then((space) => space.remove()).catch(() => {});
    [this.#executor, this.#space] = [undefined, undefined];
  }
}
