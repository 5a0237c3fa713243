import { Dictionary } from "../../dictionary/dictionary.ts";
import { taskCopy } from "../../kernel/arena.ts";
import { cubeModule } from "../../kernel/generated/cube.ts";
import { BlockWriter } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import { unpack } from "../../values/packed.ts";
import { foldNumbers, MEASURE_KINDS, type NumberField, type Numbers } from "../aggregates/kinds.ts";
import { CellScope } from "../cells/cell-scope.ts";
import type { Feed } from "../cells/grouping.ts";
import { SetUnion, type UnitedSets } from "../cells/union.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { blockNames, type CuboidField, encodeNumbers, encodeSets } from "../segment/columns.ts";
import { toDayRanges } from "../segment/days.ts";
import { dayOfTime } from "../segment/dimensions.ts";
import { saveSegment } from "../segment/directory.ts";
import type { Segment, StoredCuboid } from "../segment/segment.ts";
import { type CellSource, type CuboidNode, CuboidTree } from "./cuboid-tree.ts";

/** Makes the base cuboid's sets of one distinct column from the sources'. */
type UniteSources = (work: CellScope, union: SetUnion, column: string, universe: number) => UnitedSets;

/** Computes a segment's columns one at a time, so that only one is in kernel memory at once. */
class Assembly {
  readonly file = new BlockWriter();
  readonly segment: Segment;
  readonly #work: CellScope;
  readonly #schema: CubeSchema;
  readonly #sources: readonly CellSource[];
  readonly #tree: CuboidTree;
  /** Blocks wait here so that each cuboid's lie together in the file, where one request can read them. */
  readonly #blocks = new Map<CuboidNode, [name: string, bytes: Uint8Array][]>();

  constructor(
    work: CellScope,
    schema: CubeSchema,
    sources: readonly CellSource[],
    cuboids: readonly string[][],
    uniteSources: UniteSources,
  ) {
    this.#work = work;
    this.#schema = schema;
    this.#sources = sources;
    this.#tree = new CuboidTree(work, schema, sources, cuboids);
    this.segment = this.#describe();
    for (const node of this.#tree.nodes) this.#addCodes(node);
    this.#addRows();
    for (const column of schema.measures) this.#addMeasure(column);
    this.#addSets(uniteSources);
    this.#tree.nodes.forEach((node, place) => {
      const cuboid = this.segment.cuboids[place];
      for (const [name, bytes] of this.#blocks.get(node) ?? []) {
        cuboid.blocks[name] = this.file.add(bytes);
        cuboid.bytes += bytes.length;
      }
    });
  }

  #describe(): Segment {
    const schema = this.#schema;
    const time = schema.time && this.#tree.dimensions.get(schema.time.column);
    const timeType = schema.time && typeOf(schema, schema.time.column);
    return {
      file: "",
      bytes: 0,
      rows: 0,
      days:
        time && timeType ? toDayRanges(unpack(time.values, timeType).map((value) => dayOfTime(value, timeType))) : [],
      undated: time?.hasNull ?? false,
      dimensions: Array.from(this.#tree.dimensions, ([name, { values, count, host }]) => ({
        name,
        type: typeOf(schema, name),
        values: count,
        ...(!(name === schema.time?.column && schema.time.grain === "day") && {
          dictionary: this.file.add(Dictionary.from(values).toBytes()),
        }),
        ...(host && { host: { name: host.name, codes: this.file.add(host.codes) } }),
      })),
      distinct: schema.distinct.map(({ column }) => ({
        name: column,
        universe: this.#sources.reduce((most, source) => Math.max(most, source.universe(this.#work, column)), 1),
      })),
      measures: schema.measures.map((name) => ({ name, type: typeOf(schema, name) })),
      cuboids: this.#tree.nodes.map(
        ({ dimensions, cells }): StoredCuboid => ({ dimensions, cells, ids: [], bytes: 0, blocks: {} }),
      ),
    };
  }

  #keep(node: CuboidNode, field: CuboidField, blocks: Uint8Array[]): void {
    const names = blockNames(this.segment, field);
    const kept = this.#blocks.get(node) ?? [];
    this.#blocks.set(node, kept.concat(blocks.map((bytes, i) => [names[i], bytes])));
  }

  #addCodes(node: CuboidNode): void {
    for (const [column, codes] of node.codes) {
      const isTimeAlone = node.codes.size === 1 && column === this.#schema.time?.column;
      if (isTimeAlone && this.#work.wasm.codesAscend(codes.pointer, codes.width, node.cells)) continue;
      this.#keep(node, { kind: "codes", column }, [
        taskCopy(this.#work.kernel.u8(codes.pointer, node.cells * codes.width)),
      ]);
    }
  }

  /** Visits the cuboids depth first with `rollUp`, holding each one's column only while its descendants need it. */
  #descend<Column>(rollUp: (work: CellScope, node: CuboidNode, parent: Column | undefined) => Column): void {
    const { nodes } = this.#tree;
    const visit = (node: CuboidNode, parent?: Column): void =>
      this.#work.briefly((work) => {
        const column = rollUp(work, node, parent);
        for (const child of nodes) if (child.parent === node) visit(child, column);
      });
    visit(nodes[0]);
  }

  /** `load` gives the sources' numbers, which `feeds` lead into the base. */
  #addNumbers(field: NumberField, feeds: Feed[], load: (scratch: CellScope) => Numbers[]): void {
    const doubles = field.kind !== "rows" && typeOf(this.#schema, field.column).kind === "double";
    this.#descend<Numbers>((work, node, parent) => {
      const totals = parent
        ? foldNumbers(work, field.kind, doubles, [parent], node.feeds, node.cells)
        : work.briefly((scratch) => foldNumbers(work, field.kind, doubles, load(scratch), feeds, node.cells));
      const stored = field.kind === "sum" ? [totals.data, totals.extra] : [totals.data];
      this.#keep(
        node,
        field,
        stored.map((column) => encodeNumbers(work, column, node.cells)),
      );
      if (field.kind === "rows" && !parent) {
        const everyCell = { cells: 0, count: node.cells, groups: work.allocateZeroed(node.cells * 4) };
        const { data } = foldNumbers(work, "rows", false, [totals], [everyCell], 1);
        this.segment.rows = Number(work.kernel.i64(data.pointer, 1)[0]);
      }
      return totals;
    });
  }

  #addRows(): void {
    const [{ feeds }] = this.#tree.nodes;
    this.#addNumbers({ kind: "rows" }, feeds, (scratch) => this.#sources.map((source) => source.rows(scratch)));
  }

  #addMeasure(column: string): void {
    const [base] = this.#tree.nodes;
    this.#work.briefly((work) => {
      const inputs = this.#sources.map((source, i) => source.measure(work, column, base.feeds[i]));
      const feeds = inputs.map(({ feed }) => feed);
      for (const kind of MEASURE_KINDS) {
        this.#addNumbers({ kind, column }, feeds, (scratch) => inputs.map(({ load }) => load(scratch, kind)));
      }
    });
  }

  #addSets(uniteSources: UniteSources): void {
    if (this.segment.distinct.length === 0) return;
    const { nodes } = this.#tree;
    const unions = nodes.map((node) => new SetUnion(this.#work, node.feeds, node.cells));
    for (const { name: column, universe } of this.segment.distinct) {
      this.#descend<UnitedSets>((work, node, parent) => {
        const place = nodes.indexOf(node);
        const sets = parent
          ? unions[place].unite(work, [parent.entries], { universe, members: true })
          : uniteSources(work, unions[place], column, universe);
        const [sizes, members, ids] = encodeSets(work, sets, node.cells, universe);
        this.#keep(node, { kind: "sets", column }, [sizes, members]);
        this.segment.cuboids[place].ids.push(ids);
        return sets;
      });
    }
  }
}

/** Rolls the sources' cells up to the base cuboid and the given ones, and stores them as a new segment. */
export async function assembleSegment(
  store: Store,
  schema: CubeSchema,
  sources: CellSource[],
  cuboids: readonly string[][],
  uniteSources: UniteSources,
): Promise<Segment> {
  const { file, segment } = new CellScope(cubeModule.recent).briefly(
    (work) => new Assembly(work, schema, sources, cuboids, uniteSources),
  );
  sources.length = 0;
  return saveSegment(store, file, segment);
}
