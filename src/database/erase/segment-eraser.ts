// Writes the segments that hold erased values again, without their rows.
import { Bitmap } from "../../bitmap/bitmap.ts";
import type { Runner } from "../../cube/build/schedule/runner.ts";
import { qualified } from "../../cube/model/lookups.ts";
import { type CubeSchema, dimensionNames } from "../../cube/model/schema.ts";
import { listDays } from "../../cube/segment/days.ts";
import { openSegment } from "../../cube/segment/directory.ts";
import { hasRows } from "../../cube/segment/pages.ts";
import type { Segment, SegmentEntry } from "../../cube/segment/segment.ts";
import { inParallel } from "../../store/in-parallel.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { idSpace, type UsedIds } from "../shrink/used-ids.ts";
import type { CubeState } from "../state/cube-state.ts";
import { idColumnOf, packForms } from "./spellings.ts";
import type { Targets } from "./targets.ts";

/** A segment that held some of the values, and those that take its place. */
export interface ErasedSegment {
  before: Segment;
  after: SegmentEntry[];
}

/** The columns that hold the values themselves: local columns, and dimensions that are the ids or a lookup's key to them. */
function valuesToRemove(schema: CubeSchema, { columns, texts }: Targets): Map<string, PackedValues> {
  const dimensions = dimensionNames(schema);
  const holders = (columns.get(schema.name) ?? []).flatMap(({ column, scope }) => {
    const keys = schema.lookups.flatMap((lookup) =>
      lookup.on.filter(([host]) => host === column).map(([, key]) => qualified(lookup, key)),
    );
    return [...(scope === "local" ? [column] : []), ...[column, ...keys].filter((name) => dimensions.includes(name))];
  });
  return new Map(holders.map((name) => [name, packForms(texts, idColumnOf(schema, name))]));
}

/** Remembers its work, so that a commit that lost a race rewrites only the segments that the winner added. */
export class SegmentEraser {
  readonly #runner: Runner;
  readonly #usedIds: UsedIds;
  readonly #rewritten = new Map<string, SegmentEntry[]>();

  constructor(runner: Runner, usedIds: UsedIds) {
    this.#runner = runner;
    this.#usedIds = usedIds;
  }

  /** Call when a vacuum has taken files that it wrote. */
  forget(): void {
    this.#rewritten.clear();
  }

  /** The segments of a cube that hold some of the values. */
  async find({ schema, segments }: CubeState, { columns, ids, unnumbered }: Targets): Promise<Segment[]> {
    const own = columns.get(schema.name) ?? [];
    const found: Segment[] = [];
    for (const entry of own.length > 0 ? segments : []) {
      const used = await this.#usedIds.inSegment(schema, entry);
      const holds = [...used].some(([space, held]) => ids.get(space)?.isDisjointFrom(held) === false);
      if (holds || unnumbered.files.has(entry.file)) found.push(await openSegment(this.#runner.store, entry));
    }
    return found;
  }

  /** Rewrites `width` segments at a time. */
  erase(schema: CubeSchema, segments: Segment[], targets: Targets, width: number): Promise<ErasedSegment[]> {
    const removeValues = valuesToRemove(schema, targets);
    const eraseOne = async (before: Segment): Promise<ErasedSegment> => {
      const after = this.#rewritten.get(before.file) ?? (await this.#rewrite(schema, before, targets, removeValues));
      this.#rewritten.set(before.file, after);
      return { before, after };
    };
    // The largest go first, so that all threads finish at about the same time.
    return inParallel(
      segments.toSorted((a, b) => b.rows - a.rows),
      eraseOne,
      width,
    );
  }

  async #rewrite(schema: CubeSchema, segment: Segment, targets: Targets, removeValues: Map<string, PackedValues>) {
    const own = targets.columns.get(schema.name) ?? [];
    // With no rows to find local values in, each day loses the ids that they have in its dictionary.
    const isByDay = !hasRows(segment) && schema.time !== null && own.some(({ scope }) => scope === "local");
    const rewritten: SegmentEntry[] = [];
    for (const day of isByDay ? [null, ...listDays(segment.days)] : [undefined]) {
      const removeIds = new Map(
        own
          .filter(({ scope }) => isByDay || scope === "global")
          .map((ids) => [
            ids.column,
            (targets.ids.get(idSpace(schema.name, ids, day ?? null)) ?? Bitmap.from([])).toBytes(),
          ]),
      );
      const part = await this.#runner.run("eraseRows", { schema, segment, day, removeIds, removeValues });
      if (part) rewritten.push(part);
    }
    return rewritten;
  }
}
