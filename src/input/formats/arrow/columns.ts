// Finds the columns of an Arrow table, at any depth.
import { matchColumns } from "../../batch/column-names.ts";
import type { Part, Reading } from "../../batch/reading.ts";
import type { Layout } from "../../batch/split.ts";
import type { ArrowTable } from "../../source/arrow-shapes.ts";
import { appendColumns, joinSources, sourceOfArray } from "../columnar/append.ts";
import { isValid, validityOf } from "../columnar/arrays.ts";
import { type NestedArray, sourceOfNested } from "../columnar/nested.ts";
import { layoutOfShapes, type Shape, shapedColumns } from "../columnar/shapes.ts";
import {
  type ArrowChunk,
  type ArrowField,
  type ArrowType,
  type ArrowVector,
  arrayOfChunk,
  describeArrowType,
  Id,
} from "./chunks.ts";

type ArrowShape = Shape<ArrowType>;

const fieldsOf = (fields: readonly ArrowField[]): [string, ArrowShape][] =>
  fields.map((field) => [field.name, shapeOf(field)]);

function shapeOf({ type: origin, metadata }: ArrowField): ArrowShape {
  const { typeId, children } = origin;
  if (typeId === Id.Struct) return { kind: "struct", origin, fields: fieldsOf(children) };
  if (typeId === Id.Map) return { kind: "map", origin, items: shapeOf(children[0]) };
  if (typeId === Id.List || typeId === Id.LargeList || typeId === Id.FixedSizeList) {
    return { kind: "list", origin, items: shapeOf(children[0]) };
  }
  const type =
    metadata?.get("ARROW:extension:name") === "arrow.uuid" ? ({ kind: "uuid" } as const) : describeArrowType(origin);
  return type ? { kind: "value", origin, type } : { kind: "unreadable", origin };
}

const columnsOf = (name: string, table: ArrowTable) =>
  shapedColumns(name, fieldsOf(table.schema.fields as readonly ArrowField[]));

/** `structs` are those that the chunk lies in. Where one is NULL, so is its field, whatever the chunk holds. */
function nestedArray(chunk: ArrowChunk, shape: ArrowShape, structs: ArrowChunk[] = []): NestedArray {
  const array = arrayOfChunk(chunk, shape.origin);
  const masks = structs.filter(({ nullCount }) => nullCount).map((struct) => arrayOfChunk(struct, struct.type));
  const isThere = (row: number): boolean => isValid(array, row) && masks.every((mask) => isValid(mask, row));
  if (shape.kind === "struct") {
    const fields = shape.fields.map(([name, field], index): [string, NestedArray] => [
      name,
      nestedArray(chunk.children[index], field, [chunk]),
    ]);
    return { kind: "struct", isValid: isThere, fields };
  }
  if ("items" in shape) {
    const size = shape.origin.listSize ?? shape.origin.stride ?? 0;
    const offsets = array.offsets ?? Int32Array.from({ length: chunk.length + 1 }, (_, row) => row * size);
    return { kind: shape.kind, isValid: isThere, offsets, items: nestedArray(chunk.children[0], shape.items) };
  }
  const { firstBit, length } = array;
  const bits = { length: firstBit + length };
  const validity = masks.length
    ? validityOf(bits, (_, bit) => bit >= firstBit && isThere(bit - firstBit))
    : array.validity;
  return {
    kind: "value",
    source: sourceOfArray(shape.kind === "value" ? shape.type : { kind: "null" }, { ...array, validity }),
  };
}

export function arrowLayout(name: string, table: ArrowTable, rows?: number): Layout {
  return { format: "arrow", ...layoutOfShapes(columnsOf(name, table)), rows };
}

/** Adds a table's rows, and yields each step's share of `bytes`. */
export function appendTable(reading: Reading, table: ArrowTable, bytes: number): Iterable<number> {
  const columns = columnsOf(reading.split.name, table);
  const names = columns.map(({ name }) => name);
  const sources = matchColumns(reading.names, names).map((index) => {
    const { shape, route } = columns[index];
    const parts = (table.getChildAt(route[0]) as ArrowVector).data.map((top) => {
      const structs = [top];
      for (const field of route.slice(1)) structs.push(structs[structs.length - 1].children[field]);
      const chunk = structs.pop() as ArrowChunk;
      return { rows: top.length, source: sourceOfNested(nestedArray(chunk, shape, structs)) };
    });
    return joinSources(parts);
  });
  return appendColumns(reading, sources, table.numRows, bytes);
}

export function openArrowTable(name: string, table: ArrowTable): Part {
  return {
    layout: arrowLayout(name, table, table.numRows),
    async *feed(reading) {
      yield* appendTable(reading, table, 0);
    },
    repeatable: true,
    isPortable: false,
  };
}
