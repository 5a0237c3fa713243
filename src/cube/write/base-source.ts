// The base cuboids of segments that have no row table, as the source of a new segment.

import { readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import { MEASURE_KINDS, type NumberField, type Numbers, rollUpNumbers } from "../aggregates/kinds.ts";
import type { CellScope, Packed } from "../cells/cell-scope.ts";
import type { CellList, Feed } from "../cells/grouping.ts";
import { listMembers, type SetMembers } from "../cells/members.ts";
import { selectCells } from "../cells/selection.ts";
import type { UnitedSets } from "../cells/set-writer.ts";
import { uniteGroups } from "../cells/union.ts";
import { type CubeSchema, dimensionNames, typeOf } from "../model/schema.ts";
import { blockNames, type CuboidField, decodeField, universeOf } from "../segment/columns.ts";
import { type DimensionValues, readDimension, storedName } from "../segment/dimensions.ts";
import type { Segment } from "../segment/segment.ts";
import { type CellSource, joinDimension, type RollUpCells, type UsedDimension } from "./cell-source.ts";
import { type SegmentEdit, testsOfDimension } from "./edit.ts";

/** A base cuboid, read whole. */
export interface StoredBase {
  segment: Segment;
  blocks: Map<string, Uint8Array>;
  dimensions: Map<string, DimensionValues>;
}

export async function readBase(store: Store, schema: CubeSchema, segment: Segment): Promise<StoredBase> {
  const refs = segment.cuboids[0].blocks;
  const bytes = await readBlocks(store, segment.file, Object.values(refs));
  const dimensions: StoredBase["dimensions"] = new Map();
  for (const name of dimensionNames(schema)) {
    dimensions.set(name, await readDimension(store, segment, name, typeOf(schema, name)));
  }
  return { segment, blocks: new Map(Object.keys(refs).map((name, i) => [name, bytes[i]])), dimensions };
}

export class BaseSource implements CellSource {
  readonly cells: number;
  readonly rows: number;
  readonly dimensions = new Map<string, UsedDimension>();
  readonly #schema: CubeSchema;
  readonly #bases: readonly StoredBase[];
  /** The cells that are kept of each base. */
  readonly #lists: CellList[];
  /** The sets of the columns whose ids change, spelled out for each base. */
  readonly #edited = new Map<string, SetMembers[]>();

  constructor(scope: CellScope, schema: CubeSchema, bases: readonly StoredBase[], edit: SegmentEdit) {
    this.#schema = schema;
    this.#bases = bases;
    this.#lists = bases.map((base) => this.#select(scope, base, edit));
    this.cells = this.#lists.reduce((sum, { count }) => sum + count, 0);
    for (const name of dimensionNames(schema)) {
      scope.briefly((scratch) => {
        const parts = bases.map((base, i) => ({
          ...(base.dimensions.get(name) as DimensionValues),
          codes: scratch.take(this.#codes(scratch, base, name), this.#lists[i]),
          cells: this.#lists[i].count,
        }));
        this.dimensions.set(name, joinDimension(scope, parts, typeOf(schema, name)));
      });
    }
    this.rows = scope.briefly((scratch) => {
      const { data } = this.rowCounts(scratch)(scratch, scratch.allocateZeroed(4 * this.cells), 1);
      return Number(scratch.kernel.i64(data.pointer, 1)[0]);
    });
    for (const { column } of schema.distinct) {
      const change = { removed: edit.removeIds?.get(column), renumber: edit.renumberIds?.get(column) };
      if (!change.removed && !change.renumber) continue;
      const members = bases.map((base, i) =>
        scope.briefly((scratch) => {
          const entries = this.#load(scratch, base, { kind: "sets", column }).data.pointer;
          return listMembers(scope, entries, this.#lists[i], universeOf(base.segment, column), change);
        }),
      );
      this.#edited.set(column, members);
    }
  }

  #select(scope: CellScope, base: StoredBase, edit: SegmentEdit): CellList {
    const { cells } = base.segment.cuboids[0];
    const tests = [...base.dimensions].flatMap(([name, values]) =>
      testsOfDimension(this.#schema, name, edit, () => ({ ...values, codes: this.#codes(scope, base, name) })),
    );
    return tests.length > 0 ? selectCells(scope, cells, tests) : { cells: 0, count: cells };
  }

  #codes(scope: CellScope, base: StoredBase, name: string): Packed {
    return this.#load(scope, base, { kind: "codes", column: storedName(base.segment, name) }).data;
  }

  #load(scope: CellScope, { segment, blocks }: StoredBase, field: CuboidField): Numbers {
    const bytes = blockNames(segment, field).map((name) => blocks.get(name));
    return decodeField(scope, segment, segment.cuboids[0], field, bytes, this.#schema);
  }

  #feeds(groups: number): Feed[] {
    let end = groups;
    return this.#lists.map((list) => {
      end += 4 * list.count;
      return { ...list, groups: end - 4 * list.count };
    });
  }

  universe(column: string): number {
    const universes = this.#edited.get(column)?.map(({ universe }) => universe);
    return Math.max(...(universes ?? this.#bases.map(({ segment }) => universeOf(segment, column))));
  }

  #numbers(own: CellScope, field: NumberField, doubles: boolean): RollUpCells<Numbers> {
    const inputs = this.#bases.map((base) => this.#load(own, base, field));
    return (scope, groups, count) => rollUpNumbers(scope, field.kind, doubles, inputs, this.#feeds(groups), count);
  }

  rowCounts(own: CellScope): RollUpCells<Numbers> {
    return this.#numbers(own, { kind: "rows" }, false);
  }

  measure(own: CellScope, column: string): RollUpCells<Numbers[]> {
    const doubles = typeOf(this.#schema, column).kind === "double";
    const kinds = MEASURE_KINDS.map((kind) => this.#numbers(own, { kind, column }, doubles));
    return (scope, groups, count) => kinds.map((rollUp) => rollUp(scope, groups, count));
  }

  sets(own: CellScope, column: string): RollUpCells<UnitedSets> {
    const edited = this.#edited.get(column);
    const inputs =
      edited?.map(({ ids }) => ids) ?? this.#bases.map((base) => this.#load(own, base, { kind: "sets", column }));
    return (scope, groups, count) => {
      const feeds = this.#feeds(groups).map((feed, i) => {
        if (!edited) return feed;
        const { owners } = edited[i];
        const { pointer } = scope.take({ pointer: feed.groups, width: 4 }, owners);
        return { cells: 0, count: owners.count, groups: pointer, ofRows: true };
      });
      return uniteGroups(scope, inputs, feeds, count, this.universe(column));
    };
  }
}
