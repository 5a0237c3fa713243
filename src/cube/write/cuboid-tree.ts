import { fromKeyBytes, packedType, toKeyBytes } from "../../dictionary/key-bytes.ts";
import { takeKeys } from "../../dictionary/sort.ts";
import { columnLength } from "../../kernel/utf8-column.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import type { MeasureKind, Numbers } from "../aggregates/kinds.ts";
import { type CellScope, type Packed, widthFor } from "../cells/cell-scope.ts";
import { plainKey } from "../cells/combinations.ts";
import { CellGrouping, type CellList, type Feed, type Key } from "../cells/grouping.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { type DimensionValues, unifyDimensions } from "../segment/dimensions.ts";

/** A measure in the cells of one source. */
export interface MeasureSource {
  /** It may leave out the cells that have no value, and number the others anew. */
  feed: Feed;
  load(work: CellScope, kind: MeasureKind): Numbers;
}

/** Cells to make a segment of: raw rows, or a stored base cuboid. */
export interface CellSource {
  list(work: CellScope): CellList;
  dimension(name: string): DimensionValues;
  codes(work: CellScope, column: string): Packed;
  /** How many rows each cell has. */
  rows(work: CellScope): Numbers;
  measure(work: CellScope, column: string, feed: Feed): MeasureSource;
  /** One more than a distinct column's largest id. */
  universe(work: CellScope, column: string): number;
}

/** A cuboid's cells, and how they come from its parent's, or for the base from the sources'. */
export interface CuboidNode {
  dimensions: string[];
  parent: CuboidNode | undefined;
  cells: number;
  feeds: Feed[];
  /** Each cell's code in each dimension, and in each derived column that is stored beside its hosts. */
  codes: Map<string, Packed>;
}

/** The values that a segment's cells use, in order. */
export interface UsedDimension {
  values: PackedValues;
  count: number;
  hasNull: boolean;
  host?: { name: string; codes: Uint32Array };
}

/** Decides the cells of every cuboid of a segment. Each comes from its smallest ancestor. */
export class CuboidTree {
  readonly dimensions = new Map<string, UsedDimension>();
  /** The base first, and every parent before its children. */
  readonly nodes: CuboidNode[];
  readonly #work: CellScope;
  readonly #schema: CubeSchema;

  constructor(work: CellScope, schema: CubeSchema, sources: readonly CellSource[], cuboids: readonly string[][]) {
    this.#work = work;
    this.#schema = schema;
    this.nodes = [this.#base(sources)];
    for (const { column, hosts } of schema.derived) if (hosts.length === 1) this.#storeThroughHost(column, hosts[0]);
    const wanted = cuboids.map((cuboid) => schema.dimensions.filter((name) => cuboid.includes(name)));
    for (const dimensions of wanted.sort((a, b) => b.length - a.length)) this.#add(dimensions);
  }

  #base(sources: readonly CellSource[]): CuboidNode {
    const work = this.#work;
    const schema = this.#schema;
    const names = [...schema.dimensions, ...schema.derived.map(({ column }) => column)];
    const lists = sources.map((source) => source.list(work));
    return work.briefly((scratch) => {
      const columns = names.map((column) => {
        const { values, maps } = unifyDimensions(
          sources.map((source) => source.dimension(column)),
          typeOf(schema, column),
        );
        const parts = sources.map((source, i) => ({
          codes: source.codes(scratch, column),
          map: scratch.put(maps[i]),
          cells: lists[i].cells,
        }));
        return { values, key: { radix: columnLength(toKeyBytes(values)) + 1, parts } };
      });
      const grouping = new CellGrouping(
        work,
        lists,
        columns.map(({ key }) => key),
      );
      const codes = names.map(
        (name, i) => [name, this.#keepUsed(name, columns[i].values, grouping, columns[i].key)] as const,
      );
      return {
        dimensions: schema.dimensions,
        parent: undefined,
        cells: grouping.count,
        feeds: grouping.feeds,
        codes: new Map(codes),
      };
    });
  }

  /** Drops the values that no cell has, and gives the cells' codes among the rest. */
  #keepUsed(name: string, values: PackedValues, grouping: CellGrouping, key: Key): Packed {
    return this.#work.briefly((scratch) => {
      const codes = grouping.valuesOf(key, scratch);
      const marks = scratch.allocateZeroed(key.radix);
      scratch.wasm.markCodes(codes.pointer, codes.width, grouping.count, marks);
      const used = scratch.kernel.u8(marks, key.radix).slice();
      const kept = new Uint32Array(key.radix);
      const renumbered = new Uint32Array(key.radix);
      let count = 0;
      for (let code = 1; code < key.radix; code++) {
        if (!used[code]) continue;
        kept[count] = code - 1;
        renumbered[code] = ++count;
      }
      const usedValues = fromKeyBytes(takeKeys(toKeyBytes(values), kept.subarray(0, count)), packedType(values));
      this.dimensions.set(name, { values: usedValues, count, hasNull: used[0] === 1 });
      return this.#narrow(scratch.lookUp(codes, grouping.count, renumbered), grouping.count, name);
    });
  }

  #narrow(codes: Packed, cells: number, name: string): Packed {
    const width = widthFor(this.#used(name).count);
    const pointer = this.#work.allocate(cells * width);
    this.#work.wasm.narrowValues(codes.pointer, codes.width, cells, pointer, width);
    return { pointer, width };
  }

  #used(name: string): UsedDimension {
    return this.dimensions.get(name) as UsedDimension;
  }

  #key(work: CellScope, node: CuboidNode, name: string): Key {
    return plainKey(work, node.codes.get(name) as Packed, this.#used(name).count);
  }

  /** Keeps a derived column as one code for each host value, unless rows of two versions of the lookup disagree. */
  #storeThroughHost(name: string, host: string): void {
    const [base] = this.nodes;
    if (!base.dimensions.includes(host)) return;
    this.#work.briefly((scratch) => {
      const keys = [host, name].map((column) => this.#key(scratch, base, column));
      const pairs = new CellGrouping(scratch, [{ cells: 0, count: base.cells }], keys);
      const { count, hasNull } = this.#used(host);
      if (pairs.count > count + Number(hasNull)) return;
      const [hostCodes, ownCodes] = keys.map((key) =>
        scratch.kernel.u32(pairs.valuesOf(key).pointer, pairs.count).slice(),
      );
      const codes = new Uint32Array(count + 1);
      for (let pair = 0; pair < pairs.count; pair++) codes[hostCodes[pair]] = ownCodes[pair];
      this.#used(name).host = { name: host, codes };
      base.codes.delete(name);
    });
  }

  #add(dimensions: string[]): void {
    const ancestors = this.nodes.filter((node) => dimensions.every((name) => node.dimensions.includes(name)));
    if (ancestors.some((node) => node.dimensions.length === dimensions.length)) return;
    const parent = ancestors.reduce((best, node) => (node.cells <= best.cells ? node : best));
    const derived = this.#schema.derived.filter(
      ({ column, hosts }) => parent.codes.has(column) && hosts.every((host) => dimensions.includes(host)),
    );
    const names = [...dimensions, ...derived.map(({ column }) => column)];
    this.#work.briefly((scratch) => {
      const keys = names.map((name) => this.#key(scratch, parent, name));
      const grouping = new CellGrouping(this.#work, [{ cells: 0, count: parent.cells }], keys);
      const codes = names.map(
        (name, i) => [name, this.#narrow(grouping.valuesOf(keys[i], scratch), grouping.count, name)] as const,
      );
      this.nodes.push({ dimensions, parent, cells: grouping.count, feeds: grouping.feeds, codes: new Map(codes) });
    });
  }
}
