import { Checkpoint } from "../../runtime/checkpoint.ts";
import type { Store } from "../../store/store.ts";
import type { Value } from "../../values/types.ts";
import type { CellScope } from "../cells/cell-scope.ts";
import type { UnitedSets } from "../cells/set-writer.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { describeSpan } from "../segment/days.ts";
import type { SegmentEntry } from "../segment/segment.ts";
import type { CubeCache } from "./cube-cache.ts";
import { Domains } from "./domain.ts";
import type { RolledGroups } from "./key-ranges.ts";
import { checkLocalColumns } from "./local-columns.ts";
import { planRead } from "./read-plan.ts";
import type { Aggregate, AggregateRequest, AggregateResult } from "./request.ts";
import { readBitmaps, readCounts, readExtremes, readNullFlags, readSizes, readSums } from "./results.ts";
import { RollUp } from "./roll-up.ts";
import { valuesAt } from "./wave-cells.ts";

export { CubeCache } from "./cube-cache.ts";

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
    const plan = await checkpoint.race(
      planRead(this.#store, this.#schema, this.#segments, this.#domains, request, this.#cache.waveBytes),
    );
    const segments = plan.waves.flat().map(({ segment, cuboid, cells }) => ({
      days: this.#spanOf(segment),
      cuboid: cuboid?.dimensions ?? this.#schema.dimensions,
      ...(!cuboid && { rowTable: true as const }),
      cells,
    }));
    const rollUp = new RollUp({ store: this.#store, schema: this.#schema, cache: this.#cache, checkpoint }, plan);
    const passes: Omit<AggregateResult, "report">[] = [];
    await rollUp.run((work, { count, keys, slots }) => {
      passes.push({
        groups: count,
        keys: keys.map((key, i) => valuesAt(work, key, count, plan.keys[i].results)),
        aggregates: request.aggregates.map((aggregate, i) =>
          this.#values(
            work,
            aggregate,
            plan.slotsOfAggregates[i].map((slot) => slots[slot]),
            count,
            plan.waves.length === 1,
          ),
        ),
      });
    });
    const join = (part: "keys" | "aggregates"): Value[][] =>
      passes[0][part].map((values, i) => (passes.length > 1 ? passes.flatMap((pass) => pass[part][i]) : values));
    return {
      groups: passes.reduce((sum, { groups }) => sum + groups, 0),
      keys: join("keys"),
      aggregates: join("aggregates"),
      report: { segments, ...rollUp.work },
    };
  }

  #spanOf(segment: SegmentEntry): string | null {
    const span = this.#spans.get(segment.file) ?? describeSpan([segment]);
    this.#spans.set(segment.file, span);
    return span;
  }

  #values(
    work: CellScope,
    aggregate: Aggregate,
    [slot, counts]: RolledGroups["slots"],
    count: number,
    oneWave: boolean,
  ): Value[] {
    const doubles = aggregate.kind !== "rows" && typeOf(this.#schema, aggregate.column).kind === "double";
    const sets = slot.sets as UnitedSets;
    switch (aggregate.kind) {
      case "rows":
      case "count":
        return readCounts(work, slot, count);
      case "sum":
        return readSums(work, slot, counts, count, doubles);
      case "min":
      case "max":
        return readExtremes(work, slot, count, doubles);
      case "distinct":
        return readSizes(work, sets, count);
      case "nullId":
        return readNullFlags(work, sets, count);
      case "ids":
        return readBitmaps(work, sets, count, oneWave ? this.#cache : undefined);
    }
  }
}
