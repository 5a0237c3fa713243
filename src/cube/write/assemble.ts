import { Dictionary } from "../../dictionary/dictionary.ts";
import { cubeModule } from "../../kernel/generated/cube.ts";
import { BlockWriter } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import {
  MEASURE_KINDS,
  NUMBER_AGGREGATES,
  type NumberField,
  type Numbers,
  rollUpNumbers,
} from "../aggregates/kinds.ts";
import { CellScope, ZEROS } from "../cells/cell-scope.ts";
import type { Feed } from "../cells/grouping.ts";
import { SetUnion } from "../cells/union.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { blockNames, type CuboidField, encodeNumbers, encodeSets } from "../segment/columns.ts";
import { toDayRanges } from "../segment/days.ts";
import { saveSegment } from "../segment/directory.ts";
import { encodeColumn, PACKED_CELLS } from "../segment/packed-numbers.ts";
import type { CuboidChoice, Segment, StoredCuboid } from "../segment/segment.ts";
import { daysOfTimes } from "../segment/times.ts";
import type { CellSource, SourceField } from "./cell-source.ts";
import { type CuboidNode, CuboidTree } from "./cuboid-tree.ts";
import { RowSource } from "./row-source.ts";

/** Rolls one field up into a cuboid, from inputs that `feeds` lead there, and gives the cuboid's own. */
type RollUp = (scope: CellScope, node: CuboidNode, inputs: Numbers[], feeds: Feed[]) => Numbers;

/** Computes a segment's fields one at a time, so that only one is in kernel memory at once. */
class Assembly {
  readonly file = new BlockWriter();
  readonly segment: Segment;
  readonly #scope: CellScope;
  readonly #schema: CubeSchema;
  readonly #source: CellSource;
  readonly #tree: CuboidTree;
  /** Blocks wait here so that each cuboid's lie together in the file, where one request can read them. */
  readonly #blocks = new Map<CuboidNode, [name: string, bytes: Uint8Array][]>();

  constructor(scope: CellScope, schema: CubeSchema, source: CellSource, cuboids: readonly CuboidChoice[]) {
    this.#scope = scope;
    this.#schema = schema;
    this.#source = source;
    const keepsRows = source instanceof RowSource && schema.rows !== false;
    this.#tree = new CuboidTree(
      scope,
      schema,
      source,
      keepsRows ? cuboids : [{ dimensions: schema.dimensions }, ...cuboids],
    );
    this.segment = this.#describe();
    if (keepsRows) this.segment.rowTable = source.writeTable(this.file, this.#tree.root.codes.keys());
    if (this.#tree.cuboids.length > 0) this.#addCuboids();
  }

  #describe(): Segment {
    const schema = this.#schema;
    const source = this.#source;
    const time = schema.time && source.dimensions.get(schema.time.column);
    const days = time && schema.time ? daysOfTimes(time.values, typeOf(schema, schema.time.column)) : [];
    return {
      file: "",
      bytes: 0,
      rows: source.rows,
      days: toDayRanges(days.sort((a, b) => a - b)),
      undated: time?.hasNull ?? false,
      dimensions: Array.from(source.dimensions, ([name, { values, count }]) => {
        const host = this.#tree.hosts.get(name);
        const isDays = name === schema.time?.column && schema.time.grain === "day";
        return {
          name,
          type: typeOf(schema, name),
          values: count,
          ...(!isDays && { dictionary: this.file.add(Dictionary.from(values).toBytes()) }),
          ...(host && { host: { name: host.name, codes: this.file.add(host.codes) } }),
        };
      }),
      distinct: schema.distinct.map(({ column }) => ({ name: column, universe: source.universe(column) })),
      measures: schema.measures.map((name) => ({ name, type: typeOf(schema, name) })),
      cuboids: this.#tree.cuboids.map(
        ({ dimensions, cells }): StoredCuboid => ({
          dimensions,
          cells,
          ids: schema.distinct.map(() => 0),
          ...(cells > PACKED_CELLS && { packed: true }),
          bytes: 0,
          blocks: {},
        }),
      ),
    };
  }

  #addCuboids(): void {
    const { cuboids } = this.#tree;
    for (const node of cuboids) this.#addCodes(node);
    this.#addNumbers({ kind: "rows" });
    for (const column of this.#schema.measures) for (const kind of MEASURE_KINDS) this.#addNumbers({ kind, column });
    for (const place of this.segment.distinct.keys()) this.#addSets(place);
    cuboids.forEach((node, place) => {
      const cuboid = this.segment.cuboids[place];
      for (const [name, bytes] of this.#blocks.get(node) ?? []) {
        cuboid.blocks[name] = this.file.add(bytes);
        cuboid.bytes += bytes.length;
      }
    });
  }

  #keep(node: CuboidNode, field: CuboidField, blocks: Uint8Array[]): void {
    const names = blockNames(this.segment, field);
    const kept = this.#blocks.get(node) ?? [];
    this.#blocks.set(node, kept.concat(blocks.map((bytes, i) => [names[i], bytes])));
  }

  #addCodes(node: CuboidNode): void {
    const { wasm } = this.#scope;
    for (const [column, codes] of node.codes) {
      const isTimeAlone = node.codes.size === 1 && column === this.#schema.time?.column;
      if (isTimeAlone && wasm.codesAscend(codes.pointer, codes.width, node.cells)) continue;
      this.#keep(node, { kind: "codes", column }, [encodeColumn(this.#scope, codes, node.cells, codes.width)]);
    }
  }

  /** Visits the cuboids depth first, holding each one's field only while its descendants need it. */
  #descend(parent: CuboidNode, field: SourceField, rollUp: RollUp, isWanted = (_: CuboidNode): boolean => true): void {
    const { inputs, feeds } = field;
    for (const node of this.#tree.cuboids) {
      if (node.parent !== parent) continue;
      this.#scope.briefly((scope) => {
        const own: SourceField = isWanted(node)
          ? {
              inputs: [scope.briefly((scratch) => rollUp(scope, node, inputs, feeds(scratch, node.groups)))],
              feeds: (_, groups) => [{ cells: 0, count: node.cells, groups }],
            }
          : // Its children are fed straight from its parent.
            {
              inputs,
              feeds: (scratch, groups) =>
                feeds(
                  scratch,
                  scratch.take({ pointer: groups, width: 4 }, { cells: node.groups, count: parent.cells }).pointer,
                ),
            };
        this.#descend(node, own, rollUp, isWanted);
      });
    }
  }

  #addNumbers(field: NumberField): void {
    const doubles = field.kind !== "rows" && typeOf(this.#schema, field.column).kind === "double";
    const rollUp: RollUp = (scope, node, inputs, feeds) => {
      const totals = rollUpNumbers(scope, field.kind, doubles, inputs, feeds, node.cells);
      const stored = [totals.data, totals.extra].slice(0, NUMBER_AGGREGATES[field.kind].ownBlocks);
      this.#keep(
        node,
        field,
        stored.map((column) => encodeNumbers(scope, column, node.cells)),
      );
      return totals;
    };
    this.#scope.briefly((scope) => this.#descend(this.#tree.root, this.#source.numbers(scope, field), rollUp));
  }

  #addSets(place: number): void {
    const { name: column, universe } = this.segment.distinct[place];
    const isWanted = ({ distinct }: CuboidNode): boolean => distinct?.includes(column) ?? true;
    const rollUp: RollUp = (scope, node, inputs, feeds) => {
      const sets = scope.briefly((scratch) =>
        new SetUnion(scratch, feeds, node.cells).unite(scope, inputs, { universe, members: true }),
      );
      const [sizes, members, ids] = encodeSets(scope, sets, node.cells, universe);
      this.#keep(node, { kind: "sets", column }, [sizes, members]);
      this.segment.cuboids[this.#tree.cuboids.indexOf(node)].ids[place] = ids;
      return { data: { pointer: sets.entries, width: 8 }, extra: ZEROS };
    };
    this.#scope.briefly((scope) => this.#descend(this.#tree.root, this.#source.sets(scope, column), rollUp, isWanted));
  }
}

/** Stores a source as a new segment: its rows or else the base cuboid, and the given cuboids. */
export function assembleSegment(
  store: Store,
  schema: CubeSchema,
  cuboids: readonly CuboidChoice[],
  openSource: (scope: CellScope) => CellSource,
): Promise<Segment> {
  const { file, segment } = new CellScope(cubeModule.recent).briefly(
    (scope) => new Assembly(scope, schema, openSource(scope), cuboids),
  );
  return saveSegment(store, file, segment);
}
