// Reads the arrays of flechette and of apache-arrow, which lay their buffers out alike, without importing either.
import type { ArrowArray } from "../../source/arrow-shapes.ts";
import { arrayOf, bytesOf, cellsOf, isValid, MAX_SCALE, type ValueType } from "../columnar/arrays.ts";

export interface ArrowField {
  name: string;
  type: ArrowType;
  metadata?: Map<string, string> | null;
}

/** Where two names stand together, the first is flechette's and the second apache-arrow's. */
export interface ArrowType {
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
  listSize?: number;
  children: ArrowField[];
  dictionary: ArrowType;
  indices: ArrowType;
}

export interface ArrowChunk {
  type: ArrowType;
  children: ArrowChunk[];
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
  dictionary: ArrowVector;
}

export interface ArrowVector {
  data: ArrowChunk[];
}

/** The members of the union `Type` in Arrow's Schema.fbs. Both libraries give a dictionary -1. */
export const Id = {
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
  List: 12,
  Struct: 13,
  FixedSizeBinary: 15,
  FixedSizeList: 16,
  Map: 17,
  Duration: 18,
  LargeBinary: 19,
  LargeUtf8: 20,
  LargeList: 21,
  BinaryView: 23,
  Utf8View: 24,
} as const;

const VIEW_BYTES = 16;
const MAX_INLINE_VIEW = 12;

/** A type's meaning and width, or `undefined` if it cannot be read. */
export function describeArrowType(type: ArrowType): (ValueType & { width: number }) | undefined {
  const width = type.bitWidth / 8;
  switch (type.typeId) {
    case Id.Dictionary:
      return type.dictionary.typeId === Id.Bool ? undefined : describeArrowType(type.dictionary);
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
const dictionaries = new WeakMap<ArrowVector, ArrowArray>();

function dictionaryOf(vector: ArrowVector, type: ArrowType): ArrowArray {
  let array = dictionaries.get(vector);
  if (!array) {
    const arrays = vector.data.map((chunk) => arrayOfChunk(chunk, type));
    array =
      arrays.length === 1
        ? arrays[0]
        : arrayOf(
            arrays.flatMap((part) => cellsOf(part)),
            describeArrowType(type)?.width ?? 0,
          );
    dictionaries.set(vector, array);
  }
  return array;
}

export function arrayOfChunk(chunk: ArrowChunk, type: ArrowType): ArrowArray {
  const offsets = chunk.offsets ?? chunk.valueOffsets;
  const array: ArrowArray = {
    length: chunk.length,
    values: bytesOf(chunk.values ?? new Uint8Array()),
    width: describeArrowType(type)?.width ?? 0,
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
