import { type CellScope, type Packed, widthFor } from "../cells/cell-scope.ts";
import { plainKey } from "../cells/combinations.ts";
import { CellGrouping, type Key } from "../cells/grouping.ts";
import { atOnce } from "../cells/steps.ts";
import type { CubeSchema } from "../model/schema.ts";
import type { CuboidChoice } from "../segment/segment.ts";
import type { CellSource, UsedDimension } from "./cell-source.ts";

/** A cuboid's cells, and how they come from its parent's. */
export interface CuboidNode extends CuboidChoice {
  /** Absent for the root, whose cells are the source's. */
  parent: CuboidNode | undefined;
  cells: number;
  /** The address of the cell that each of the parent's cells goes into. */
  groups: number;
  /** Each cell's code in each dimension, and in each derived column that is stored beside its hosts. */
  codes: Map<string, Packed>;
}

/** Decides the cells of every cuboid of a segment. Each comes from its smallest ancestor. */
export class CuboidTree {
  readonly root: CuboidNode;
  /** Those with the most dimensions first, and so every parent before its children. */
  readonly cuboids: CuboidNode[] = [];
  /** For each derived column that is stored only through its host: its code for each of the host's codes. */
  readonly hosts = new Map<string, { name: string; codes: Uint32Array }>();
  readonly #scope: CellScope;
  readonly #schema: CubeSchema;
  readonly #source: CellSource;

  constructor(scope: CellScope, schema: CubeSchema, source: CellSource, cuboids: readonly CuboidChoice[]) {
    this.#scope = scope;
    this.#schema = schema;
    this.#source = source;
    const codes = new Map(Array.from(source.dimensions, ([name, dimension]) => [name, dimension.codes]));
    this.root = { dimensions: schema.dimensions, parent: undefined, cells: source.cells, groups: 0, codes };
    for (const { column, hosts } of schema.derived) if (hosts.length === 1) this.#storeThroughHost(column, hosts[0]);
    const wanted = cuboids.map((cuboid) => ({
      ...cuboid,
      dimensions: schema.dimensions.filter((name) => cuboid.dimensions.includes(name)),
    }));
    for (const cuboid of wanted.sort((a, b) => b.dimensions.length - a.dimensions.length)) this.#add(cuboid);
  }

  #used(name: string): UsedDimension {
    return this.#source.dimensions.get(name) as UsedDimension;
  }

  #narrow(codes: Packed, cells: number, name: string): Packed {
    const width = widthFor(this.#used(name).count);
    const pointer = this.#scope.allocate(cells * width);
    this.#scope.wasm.narrowValues(codes.pointer, codes.width, cells, pointer, width);
    return { pointer, width };
  }

  #key(scope: CellScope, node: CuboidNode, name: string): Key {
    return plainKey(scope, node.codes.get(name) as Packed, this.#used(name).count);
  }

  /** Keeps a derived column as one code for each host value, unless rows of two versions of the lookup disagree. */
  #storeThroughHost(name: string, host: string): void {
    const { root } = this;
    if (!root.dimensions.includes(host)) return;
    this.#scope.briefly((scratch) => {
      const keys = [host, name].map((column) => this.#key(scratch, root, column));
      const pairs = atOnce(CellGrouping.of(scratch, [{ cells: 0, count: root.cells }], keys));
      const { count, hasNull } = this.#used(host);
      if (pairs.count > count + Number(hasNull)) return;
      const [hostCodes, ownCodes] = keys.map((key) =>
        scratch.kernel.u32(pairs.valuesOf(key).pointer, pairs.count).slice(),
      );
      const codes = new Uint32Array(count + 1);
      for (let pair = 0; pair < pairs.count; pair++) codes[hostCodes[pair]] = ownCodes[pair];
      this.hosts.set(name, { name: host, codes });
      root.codes.delete(name);
    });
  }

  #add({ dimensions, distinct }: CuboidChoice): void {
    const ancestors = this.cuboids.filter((node) => dimensions.every((name) => node.dimensions.includes(name)));
    if (ancestors.some((node) => node.dimensions.length === dimensions.length)) return;
    const parent = ancestors.reduce((best, node) => (node.cells <= best.cells ? node : best), this.root);
    const isBase = dimensions.length === this.root.dimensions.length;
    const derived = this.#schema.derived.filter(
      ({ column, hosts }) => parent.codes.has(column) && (isBase || hosts.every((host) => dimensions.includes(host))),
    );
    const names = [...dimensions, ...derived.map(({ column }) => column)];
    this.#scope.briefly((scratch) => {
      const keys = names.map((name) => this.#key(scratch, parent, name));
      const grouping = atOnce(CellGrouping.of(this.#scope, [{ cells: 0, count: parent.cells }], keys));
      const codes = names.map(
        (name, i) => [name, this.#narrow(grouping.valuesOf(keys[i], scratch), grouping.count, name)] as const,
      );
      const [{ groups }] = grouping.feeds;
      this.cuboids.push({ dimensions, distinct, parent, cells: grouping.count, groups, codes: new Map(codes) });
    });
  }
}
