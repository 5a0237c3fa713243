import { Checkpoint } from "../../runtime/checkpoint.ts";
import type { Store } from "../../store/store.ts";
import { paced } from "../cells/steps.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { describeSpan } from "../segment/days.ts";
import type { SegmentEntry } from "../segment/segment.ts";
import { Coding } from "./coding.ts";
import type { CubeCache } from "./cube-cache.ts";
import { Domains } from "./domain.ts";
import { checkLocalColumns } from "./local-columns.ts";
import type { ReadContext } from "./read-fields.ts";
import { planRead, type ReadPlan } from "./read-plan.ts";
import type { AggregateRequest, AggregateResult, ReadReport } from "./request.ts";
import type { ResultColumn } from "./result-columns.ts";
import { REQUEST_AGGREGATES } from "./results.ts";
import { RollUp } from "./roll-up.ts";
import { cutValues, readRange } from "./value-ranges.ts";
import { cutStretches, cutWaves, placeOfTimeKey } from "./waves.ts";

export { CubeCache } from "./cube-cache.ts";

/** Plans for parts of the groups: ranges of a key that has too many values, or stretches of time that fit in memory. */
async function cutPlan(context: ReadContext, plan: ReadPlan): Promise<(() => ReadPlan | Promise<ReadPlan>)[]> {
  const { rangedKey, waves } = plan;
  if (rangedKey) {
    const { expression, place } = rangedKey;
    const segments = waves.flat().map(({ segment }) => segment);
    return (await cutValues(context, segments, expression.name)).map((range) => async () => {
      const { book, places, inside } = await readRange(context, segments, expression.name, range);
      const keys = plan.keys.with(place, Coding.ofTables(expression, places, book));
      return { ...plan, keys, filters: [...plan.filters, Coding.ofTables(expression, inside)] };
    });
  }
  const timeKey = waves.length > 1 && plan.keys[placeOfTimeKey(plan.keys, context.schema.time?.column)];
  if (!timeKey) return [() => plan];
  const { waveBytes } = context.cache;
  return cutStretches(waves.flat(), timeKey, waveBytes).map((reads) => () => ({
    ...plan,
    waves: cutWaves(reads, waveBytes),
  }));
}

/** Answers grouped requests from one version of a cube's segments. */
export class CubeReader {
  readonly #store: Store;
  readonly #schema: CubeSchema;
  readonly #segments: readonly SegmentEntry[];
  readonly #spans: Map<string, string | null> = new Map();
  readonly #cache: CubeCache;
  readonly #domains: Domains;

  constructor(store: Store, schema: CubeSchema, segments: readonly SegmentEntry[], cache: CubeCache) {
    const firstDay = ({ days }: SegmentEntry): number => days[0]?.[0] ?? 0;
    this.#store = store;
    this.#schema = schema;
    this.#segments = segments.toSorted((a, b) => firstDay(a) - firstDay(b));
    this.#cache = cache;
    this.#domains = new Domains(store, schema, segments, cache.domains);
  }

  async aggregate(request: AggregateRequest, checkpoint = new Checkpoint()): Promise<AggregateResult> {
    await checkLocalColumns(this.#schema, this.#segments, request, (other) => this.aggregate(other, checkpoint));
    const context = { store: this.#store, schema: this.#schema, cache: this.#cache, checkpoint };
    const plan = await checkpoint.race(planRead(context, this.#segments, this.#domains, request));
    const segments = plan.waves.flat().map(({ segment, cuboid, cells }) => ({
      days: this.#spanOf(segment),
      cuboid: cuboid?.dimensions ?? this.#schema.dimensions,
      ...(!cuboid && { rowTable: true as const }),
      cells,
    }));
    const report = { segments, cells: 0, ids: 0, storedCounts: true };
    const parts = request.inParts ? await cutPlan(context, plan) : [() => plan];
    const readPart = async (part: number): Promise<AggregateResult> => {
      const result = await this.#read(context, await parts[part](), request, report);
      return part + 1 < parts.length ? { ...result, rest: readPart.bind(undefined, part + 1) } : result;
    };
    return readPart(0);
  }

  async #read(
    context: ReadContext,
    plan: ReadPlan,
    request: AggregateRequest,
    report: ReadReport,
  ): Promise<AggregateResult> {
    await this.#cache.start();
    const rollUp = new RollUp(context, plan, report);
    const cache = plan.waves.length === 1 ? this.#cache : undefined;
    const passes: { length: number; keys: Uint32Array[]; aggregates: ResultColumn[] }[] = [];
    await rollUp.run(async (scope, { count, keys, slots }) => {
      const aggregates: ResultColumn[] = [];
      for (const [i, aggregate] of request.aggregates.entries()) {
        const doubles = "column" in aggregate && typeOf(this.#schema, aggregate.column).kind === "double";
        const own = plan.slotsOfAggregates[i].map((slot) => slots[slot]);
        const read = REQUEST_AGGREGATES[aggregate.kind].read({ scope, count, slots: own, doubles, cache });
        aggregates.push("next" in read ? await paced(read, context.checkpoint) : read);
      }
      const codes = keys.map(({ pointer }) => scope.kernel.u32(pointer, count).slice());
      passes.push({ length: count, keys: codes, aggregates });
    });
    const books = plan.keys.map(({ book }) => book);
    return {
      groups: passes.reduce((sum, { length }) => sum + length, 0),
      parts: passes.map(({ length, keys, aggregates }) => ({
        length,
        columns: [...keys.map((codes, i) => ({ codes, book: books[i] })), ...aggregates],
      })),
      report,
    };
  }

  #spanOf(segment: SegmentEntry): string | null {
    const span = this.#spans.get(segment.file) ?? describeSpan([segment]);
    this.#spans.set(segment.file, span);
    return span;
  }
}
