// Between vectors and values outside kernel memory.
import { decodeStrings, encodeStrings, type Utf8Column } from "../kernel/utf8-column.ts";
import type { PackedValues } from "../values/coded-column.ts";
import { fits64Bits, packNumbers, unpack } from "../values/packed.ts";
import type { ColumnType, DataType, Value, Whole } from "../values/types.ts";
import { type BoxedVector, type FlatVector, flatKindOf, type Vector } from "./vector.ts";
import type { Arena } from "./workspace.ts";

/** Copies values in bulk, none of which is NULL or a wide decimal. */
export function vectorOfPacked(values: PackedValues, type: DataType, arena: Arena): FlatVector {
  if ("offsets" in values) {
    const { offsets } = values;
    const length = offsets.length - 1;
    const bytes = arena.put(values.bytes.subarray(offsets[0], offsets[length]));
    const data = arena.allocate(8 * length);
    arena.exports.offsetsToSpans(arena.put(offsets), bytes, length, data);
    return { kind: "text", type, length, data, nulls: 0 };
  }
  const { length } = values;
  const data = arena.put(values);
  if (type.kind === "boolean") arena.exports.integersToFlags(data, length, data);
  return { kind: flatKindOf(type) ?? "int64", type, length, data, nulls: 0 };
}

/** A column's values in bulk, none of which is NULL. */
export function vectorOfStored(values: PackedValues, type: DataType, arena: Arena): FlatVector | BoxedVector {
  const areWide = type.kind === "decimal" && "offsets" in values;
  return areWide ? vectorOf(unpack(values, type), type, arena) : vectorOfPacked(values, type, arena);
}

/** A flat vector, unless the values can only be boxed. */
export function vectorOf(values: Value[], type: DataType, arena: Arena): FlatVector | BoxedVector {
  const kind = flatKindOf(type);
  if (!kind || (kind === "int64" && !values.every((value) => value === null || fits64Bits(value as Whole)))) {
    return { kind: "boxed", type, length: values.length, values };
  }
  const hasNull = values.includes(null);
  const filler = kind === "text" ? "" : 0;
  const present = hasNull ? values.map((value) => value ?? filler) : values;
  const packed =
    kind === "text"
      ? encodeStrings(present as string[], { isTransient: true })
      : packNumbers(present, type as ColumnType);
  const vector = vectorOfPacked(packed, type, arena);
  if (!hasNull) return vector;
  vector.nulls = arena.allocate(values.length);
  const nulls = arena.kernel.u8(vector.nulls, values.length);
  for (let row = 0; row < values.length; row++) nulls[row] = values[row] === null ? 1 : 0;
  return vector;
}

/** A text vector's strings end to end, with NULL as the empty string. The result is a view of kernel memory. */
export function utf8Of({ data, nulls, length }: FlatVector, arena: Arena): Utf8Column {
  const size = arena.exports.spanBytes(data, nulls, length);
  const [bytes, offsets] = [arena.allocate(size), arena.allocate(4 * (length + 1))];
  arena.exports.packSpans(data, nulls, length, bytes, 0, offsets);
  return { bytes: arena.kernel.u8(bytes, size), offsets: arena.kernel.u32(offsets, length + 1) };
}

function flatValues(vector: FlatVector, arena: Arena): Value[] {
  const { kind, data, length, type } = vector;
  const { kernel } = arena;
  if (kind === "text") return decodeStrings(utf8Of(vector, arena));
  if (kind === "boolean") return Array.from(kernel.u8(data, length), Boolean);
  return unpack(kind === "double" ? kernel.f64(data, length) : kernel.i64(data, length), type as ColumnType);
}

/** One value for each row. Do not change the array. */
export function valuesOf(vector: Vector, arena: Arena): Value[] {
  const { length } = vector;
  if (vector.kind === "boxed") return vector.values;
  if (vector.kind === "constant") return new Array<Value>(length).fill(vector.value);
  if (vector.kind === "coded" || vector.kind === "id") {
    const book = vector.kind === "coded" ? vector.book.values : undefined;
    const codes = arena.kernel.u32(vector.data, length);
    const values = new Array<Value>(length);
    for (let row = 0; row < length; row++) {
      values[row] = codes[row] === 0 ? null : book ? book[codes[row] - 1] : codes[row] - 1;
    }
    return values;
  }
  const values = flatValues(vector, arena);
  if (!vector.nulls) return values;
  const nulls = arena.kernel.u8(vector.nulls, length);
  for (let row = 0; row < length; row++) if (nulls[row]) values[row] = null;
  return values;
}
