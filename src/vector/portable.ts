// Batches outside kernel memory, for spill files and other threads.
import { Bitmap } from "../bitmap/bitmap.ts";
import type { DataType, Value } from "../values/types.ts";
import { CodeBook } from "./code-book.ts";
import { utf8Of } from "./convert.ts";
import { flatten } from "./gather.ts";
import { type Batch, type FlatVector, isFlat, type Vector, widthOf } from "./vector.ts";
import type { Arena } from "./workspace.ts";

/** Larger books are not worth keeping or sending. */
const MOST_CODES = 1 << 12;

type Encoding =
  | { kind: FlatVector["kind"] | "boxed" | "bitmaps" }
  | { kind: "id"; bound: number }
  | { kind: "coded"; values: Value[] };

/** What `bytes` hold: the parts of each column in turn. It can be cloned. */
export interface BatchLayout {
  length: number;
  columns: (Encoding & { name: string; type: DataType; sizes: number[] })[];
}

export interface PortableBatch {
  layout: BatchLayout;
  bytes: Uint8Array<ArrayBuffer>;
}

function toJson(value: Value): unknown {
  if (typeof value === "bigint") return { whole: String(value) };
  if (typeof value === "number" && !(Number.isFinite(value) && !Object.is(value, -0)))
    return { double: value === 0 ? "-0" : String(value) };
  if (value instanceof Bitmap) return { bitmap: Array.from(value.toBytes()) };
  return Array.isArray(value) ? value.map(toJson) : value;
}

function fromJson(json: unknown): Value {
  if (typeof json !== "object" || json === null) return json as Value;
  if (Array.isArray(json)) return json.map(fromJson);
  if ("whole" in json) return BigInt(json.whole as string);
  if ("double" in json) return Number(json.double);
  return "bitmap" in json ? Bitmap.fromBytes(Uint8Array.from(json.bitmap as number[])) : (json as Value);
}

type Part = [address: number, size: number];

function partsOf(given: Vector, arena: Arena): [Encoding, Part[]] {
  const staysCoded = given.kind === "coded" && given.type.kind === "text" && given.book.size <= MOST_CODES;
  const vector = given.kind === "id" || staysCoded ? given : flatten(given, arena);
  if (vector.kind === "boxed" && vector.type.kind === "bitmap") {
    const partOf = (set: Bitmap | null): Part =>
      set ? [arena.put(Bitmap.operands([set])[0].bytes), set.byteLength] : [0, 0];
    return [{ kind: "bitmaps" }, (vector.values as (Bitmap | null)[]).map(partOf)];
  }
  if (vector.kind === "boxed") {
    const json = new TextEncoder().encode(JSON.stringify(toJson(vector.values)));
    return [{ kind: "boxed" }, [[arena.put(json), json.length]]];
  }
  const data: Part = [vector.data, vector.length * widthOf(vector.kind)];
  if (vector.kind === "id") return [{ kind: "id", bound: vector.bound }, [data]];
  if (!isFlat(vector)) return [{ kind: "coded", values: vector.book.values }, [data]];
  const nulls: Part = [vector.nulls, vector.nulls && vector.length];
  if (vector.kind !== "text") return [{ kind: vector.kind }, [data, nulls]];
  const { offsets, bytes } = utf8Of(vector, arena);
  return [{ kind: "text" }, [[offsets.byteOffset, offsets.byteLength], nulls, [bytes.byteOffset, bytes.length]]];
}

const padded = (size: number): number => size + (-size & 7);

export function toPortable(batch: Batch, scratch: Arena): PortableBatch {
  const parts: Part[] = [];
  const columns = Array.from(batch.columns, ([name, vector]) => {
    const [encoding, own] = partsOf(vector, scratch);
    parts.push(...own);
    return { ...encoding, name, type: vector.type, sizes: own.map(([, size]) => size) };
  });
  const bytes = new Uint8Array(parts.reduce((sum, [, size]) => sum + padded(size), 0));
  let offset = 0;
  for (const [address, size] of parts) {
    bytes.set(scratch.kernel.u8(address, size), offset);
    offset += padded(size);
  }
  return { layout: { length: batch.length, columns }, bytes };
}

const books = new WeakMap<Value[], CodeBook>();

export function fromPortable({ length, columns }: BatchLayout, bytes: Uint8Array, arena: Arena): Batch {
  let next = arena.put(bytes);
  const vectorOfColumn = (column: BatchLayout["columns"][number]): Vector => {
    const { type, sizes } = column;
    const addresses = sizes.map((size) => {
      next += padded(size);
      return next - padded(size);
    });
    const [data, flags, text] = addresses;
    if (column.kind === "bitmaps") {
      const values = sizes.map((size, row) => (size ? Bitmap.fromBytes(arena.kernel.u8(addresses[row], size)) : null));
      return { kind: "boxed", type, length, values };
    }
    if (column.kind === "id") return { kind: "id", type, length, data, bound: column.bound };
    if (column.kind === "coded") {
      if (!books.has(column.values)) books.set(column.values, new CodeBook(type, column.values));
      return { kind: "coded", type, length, data, book: books.get(column.values) as CodeBook };
    }
    if (column.kind === "boxed") {
      const values = fromJson(JSON.parse(new TextDecoder().decode(arena.kernel.u8(data, sizes[0])))) as Value[];
      return { kind: "boxed", type, length, values };
    }
    const nulls = sizes[1] && flags;
    if (column.kind !== "text") return { kind: column.kind, type, length, data, nulls };
    const spans = arena.allocate(8 * length);
    arena.exports.offsetsToSpans(data, text, length, spans);
    return { kind: "text", type, length, data: spans, nulls };
  };
  return { length, columns: new Map(columns.map((column) => [column.name, vectorOfColumn(column)])) };
}
