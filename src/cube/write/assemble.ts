import { Dictionary } from "../../dictionary/dictionary.ts";
import { cubeModule } from "../../kernel/generated/cube.ts";
import { columnBytes } from "../../kernel/utf8-column.ts";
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
import type { UnitedSets } from "../cells/set-writer.ts";
import { uniteGroups } from "../cells/union.ts";
import { type CubeSchema, summedMeasures, typeOf } from "../model/schema.ts";
import { blockNames, type CuboidField, encodeNumbers, encodeSets } from "../segment/columns.ts";
import { toDayRanges } from "../segment/days.ts";
import { saveSegment } from "../segment/directory.ts";
import { encodeColumn, PACKED_CELLS } from "../segment/packed-numbers.ts";
import type { CuboidChoice, Segment, StoredCuboid } from "../segment/segment.ts";
import { daysOfTimes } from "../segment/times.ts";
import type { CellSource, RollUpCells } from "./cell-source.ts";
import { type CuboidNode, CuboidTree } from "./cuboid-tree.ts";
import { OrderedRows } from "./row-source.ts";

/** Less text than this for each row barely adds to the memory of a merge. */
const NOTABLE_TEXT_BYTES = 8;

/** How one field goes from cuboid to cuboid. */
interface Descent<Rolled> {
  /** Encodes a cuboid's share of the field. */
  keep(scope: CellScope, node: CuboidNode, rolled: Rolled): void;
  /** Rolls that share up further, along a feed. */
  next(scope: CellScope, rolled: Rolled, feed: Feed, count: number): Rolled;
  /** Whether a cuboid holds the field. All do by default. */
  isIn?(node: CuboidNode): boolean;
}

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
    const keepsRows = source instanceof OrderedRows && schema.rows !== false;
    this.#tree = new CuboidTree(
      scope,
      schema,
      source,
      keepsRows ? cuboids : [{ dimensions: schema.dimensions }, ...cuboids],
    );
    this.segment = this.#describe();
    const table = keepsRows ? source.writeTable(this.file, this.#tree.root.codes.keys()) : undefined;
    const textBytes = [...source.dimensions.values()].reduce(
      (sum, { values }) => sum + ("offsets" in values ? columnBytes(values) : 0),
      table?.textBytes ?? 0,
    );
    if (table) this.segment.rowTable = table.rowTable;
    if (textBytes > NOTABLE_TEXT_BYTES * source.rows) this.segment.textBytes = textBytes;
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
      measures: summedMeasures(schema).map((name) => ({ name, type: typeOf(schema, name) })),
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
    this.#addNumbers([{ kind: "rows" }], false, (scope) => {
      const rollUp = this.#source.rowCounts(scope);
      return (...target) => [rollUp(...target)];
    });
    for (const column of summedMeasures(this.#schema)) {
      const doubles = typeOf(this.#schema, column).kind === "double";
      this.#addNumbers(
        MEASURE_KINDS.map((kind) => ({ kind, column })),
        doubles,
        (scope) => this.#source.measure(scope, column),
      );
    }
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
  #descend<Rolled>(parent: CuboidNode, rollUp: RollUpCells<Rolled>, descent: Descent<Rolled>): void {
    for (const node of this.#tree.cuboids) {
      if (node.parent !== parent) continue;
      if (descent.isIn?.(node) === false) {
        // Its children are fed straight from its parent.
        const list = { cells: node.groups, count: parent.cells };
        const past: RollUpCells<Rolled> = (scope, groups, count) =>
          rollUp(scope, scope.take({ pointer: groups, width: 4 }, list).pointer, count);
        this.#descend(node, past, descent);
        continue;
      }
      this.#scope.briefly((own) => {
        const rolled = rollUp(own, node.groups, node.cells);
        descent.keep(own, node, rolled);
        const next: RollUpCells<Rolled> = (scope, groups, count) =>
          descent.next(scope, rolled, { cells: 0, count: node.cells, groups }, count);
        this.#descend(node, next, descent);
      });
    }
  }

  #addNumbers(fields: NumberField[], doubles: boolean, open: (scope: CellScope) => RollUpCells<Numbers[]>): void {
    const descent: Descent<Numbers[]> = {
      keep: (scope, node, totals) =>
        fields.forEach((field, i) => {
          const stored = [totals[i].data, totals[i].extra].slice(0, NUMBER_AGGREGATES[field.kind].ownBlocks);
          this.#keep(
            node,
            field,
            stored.map((column) => encodeNumbers(scope, column, node.cells)),
          );
        }),
      next: (scope, totals, feed, count) =>
        fields.map(({ kind }, i) => rollUpNumbers(scope, kind, doubles, [totals[i]], [feed], count)),
    };
    this.#scope.briefly((scope) => this.#descend(this.#tree.root, open(scope), descent));
  }

  #addSets(place: number): void {
    const { name: column, universe } = this.segment.distinct[place];
    const descent: Descent<UnitedSets> = {
      keep: (scope, node, sets) => {
        const [sizes, members, ids] = encodeSets(scope, sets, node.cells, universe);
        this.#keep(node, { kind: "sets", column }, [sizes, members]);
        this.segment.cuboids[this.#tree.cuboids.indexOf(node)].ids[place] = ids;
      },
      next: (scope, { entries }, feed, count) =>
        uniteGroups(scope, [{ data: { pointer: entries, width: 8 }, extra: ZEROS }], [feed], count, universe),
      isIn: ({ distinct }) => distinct?.includes(column) ?? true,
    };
    this.#scope.briefly((scope) => this.#descend(this.#tree.root, this.#source.sets(scope, column), descent));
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
