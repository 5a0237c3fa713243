// Reads the tables of flechette and of apache-arrow, which lay their buffers out alike, without importing either.
import { matchColumns, uniqueNames } from "../../batch/column-names.ts";
import type { Part, Reading } from "../../batch/reading.ts";
import type { Layout } from "../../batch/split.ts";
import type { ArrowArray, ArrowTable } from "../../source/arrow-shapes.ts";
import { appendColumns } from "./append.ts";
import { arrayOf, bytesOf, cellsOf, isValid, type ValueType } from "./arrays.ts";

/** Where two names stand together, the first is flechette's and the second apache-arrow's. */
interface ArrowType {
  typeId: number;
  bitWidth: number;
  signed?: boolean;
  isSigned?: boolean;
  precision: number;
  scale: number;
  unit: number;
  timezone?: string | null;
  stride?: number;
  byteWidth?: number;
  dictionary: ArrowType;
  indices: ArrowType;
}

interface Chunk {
  length: number;
  nullCount: number;
  /** Of apache-arrow's slices, into bitmaps only. */
  offset?: number;
  values: ArrayBufferView;
  offsets?: Int32Array | BigInt64Array;
  valueOffsets?: Int32Array | BigInt64Array;
  validity?: Uint8Array;
  nullBitmap?: Uint8Array;
  data?: Uint8Array[];
  variadicBuffers?: Uint8Array[];
  dictionary: Vector;
}

interface Vector {
  data: Chunk[];
}

/** The members of the union `Type` in Arrow's Schema.fbs. Both libraries give a dictionary -1. */
const Id = {
  Dictionary: -1,
  Null: 1,
  Int: 2,
  Float: 3,
  Binary: 4,
  Utf8: 5,
  Bool: 6,
  Decimal: 7,
  Date: 8,
  Time: 9,
  Timestamp: 10,
  FixedSizeBinary: 15,
  Duration: 18,
  LargeBinary: 19,
  LargeUtf8: 20,
  BinaryView: 23,
  Utf8View: 24,
} as const;

/** The most digits of a 256-bit decimal. */
export const MAX_SCALE = 76;
const VIEW_BYTES = 16;
const MAX_INLINE_VIEW = 12;

/** A type's meaning and width, or `undefined` if it cannot be read. */
function describe(type: ArrowType): (ValueType & { width: number }) | undefined {
  const width = type.bitWidth / 8;
  switch (type.typeId) {
    case Id.Dictionary:
      return type.dictionary.typeId === Id.Bool ? undefined : describe(type.dictionary);
    case Id.Null:
      return { kind: "null", width: 0 };
    case Id.Bool:
      return { kind: "boolean", width: 0 };
    case Id.Int:
      return { kind: (type.signed ?? type.isSigned) ? "signed" : "unsigned", width };
    case Id.Duration:
      return { kind: "signed", width: 8 };
    case Id.Float:
      return { kind: type.precision ? "float" : "half", width: 2 << type.precision };
    case Id.Decimal:
      return type.scale < 0 || type.scale > MAX_SCALE ? undefined : { kind: "signed", scale: type.scale, width };
    case Id.Date:
      return type.unit ? { kind: "dateInMilliseconds", width: 8 } : { kind: "date", width: 4 };
    case Id.Time:
      return { kind: "time", scale: type.unit * 3, width };
    case Id.Timestamp:
      return { kind: type.timezone ? "instant" : "timestamp", scale: type.unit * 3, width: 8 };
    case Id.FixedSizeBinary:
      return { kind: "binary", width: type.byteWidth ?? (type.stride as number) };
    case Id.Utf8:
    case Id.LargeUtf8:
    case Id.Utf8View:
      return { kind: "text", width: 0 };
    case Id.Binary:
    case Id.LargeBinary:
    case Id.BinaryView:
      return { kind: "binary", width: 0 };
  }
}

/** A view is a length, then a short string itself, or a longer one's first bytes, buffer and offset. */
function fromViews(views: ArrowArray, buffers: Uint8Array[]): ArrowArray {
  const { values, length } = views;
  const words = new Int32Array(values.buffer, values.byteOffset, length * 4);
  const cells = Array.from({ length }, (_, row) => {
    if (!isValid(views, row)) return null;
    const size = words[row * 4];
    const start = size > MAX_INLINE_VIEW ? words[row * 4 + 3] : row * VIEW_BYTES + 4;
    return (size > MAX_INLINE_VIEW ? buffers[words[row * 4 + 2]] : values).subarray(start, start + size);
  });
  return arrayOf(cells, 0);
}

/** The chunks of one column often share a dictionary. */
const dictionaries = new WeakMap<Vector, ArrowArray>();

function dictionaryOf(vector: Vector, type: ArrowType): ArrowArray {
  let array = dictionaries.get(vector);
  if (!array) {
    const arrays = vector.data.map((chunk) => toArray(chunk, type));
    array =
      arrays.length === 1
        ? arrays[0]
        : arrayOf(
            arrays.flatMap((part) => cellsOf(part)),
            describe(type)?.width ?? 0,
          );
    dictionaries.set(vector, array);
  }
  return array;
}

function toArray(chunk: Chunk, type: ArrowType): ArrowArray {
  const offsets = chunk.offsets ?? chunk.valueOffsets;
  const array: ArrowArray = {
    length: chunk.length,
    values: bytesOf(chunk.values ?? new Uint8Array()),
    width: describe(type)?.width ?? 0,
    offsets: offsets instanceof BigInt64Array ? Int32Array.from(offsets, Number) : offsets,
    validity: chunk.nullCount ? (chunk.validity ?? chunk.nullBitmap) : undefined,
    firstBit: chunk.offset ?? 0,
  };
  if (type.typeId === Id.Dictionary) {
    return { ...array, width: type.indices.bitWidth / 8, dictionary: dictionaryOf(chunk.dictionary, type.dictionary) };
  }
  const isViews = type.typeId === Id.Utf8View || type.typeId === Id.BinaryView;
  return isViews ? fromViews(array, chunk.data ?? chunk.variadicBuffers ?? []) : array;
}

const namesOf = (table: ArrowTable) => uniqueNames(table.schema.fields.map((field) => field.name));

export function arrowLayout(table: ArrowTable, rows?: number): Layout {
  const isFlat = (_: string, index: number) => describe(table.schema.fields[index].type as ArrowType) !== undefined;
  const names = namesOf(table);
  return { format: "arrow", columns: names.filter(isFlat), nested: names.filter((name, i) => !isFlat(name, i)), rows };
}

/** Adds a table's rows, and yields each step's share of `bytes`. */
export function appendTable(reading: Reading, table: ArrowTable, bytes: number): Iterable<number> {
  const columns = matchColumns(reading.names, namesOf(table)).map((index) => {
    const field = table.schema.fields[index];
    const type = field.type as ArrowType;
    const isUuid = field.metadata?.get("ARROW:extension:name") === "arrow.uuid";
    const { data } = table.getChildAt(index) as Vector;
    return {
      type: isUuid ? ({ kind: "uuid" } as const) : (describe(type) as ValueType),
      arrays: data.map((chunk) => toArray(chunk, type)),
    };
  });
  return appendColumns(reading, columns, table.numRows, bytes);
}

export function openArrowTable(table: ArrowTable): Part {
  return {
    layout: arrowLayout(table, table.numRows),
    async *feed(reading) {
      yield* appendTable(reading, table, 0);
    },
    repeatable: true,
    isPortable: false,
  };
}
