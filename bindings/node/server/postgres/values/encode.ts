// The engine's values as DataRow messages.
import { formatValue } from "../../../../../src/values/present.ts";
import type { DataType, Interval, Value, Whole } from "../../../../../src/values/types.ts";
import { addWholes } from "../../../../../src/values/whole.ts";
import { zoneOf } from "../../../../../src/values/zones.ts";
import type { MessageWriter } from "../wire/writer.ts";
import { writeNumeric } from "./numeric.ts";
import { BINARY_FORMAT, EPOCH_DAYS, EPOCH_MICROS, type Format, formatAt, oidOf, pgTypeOf } from "./types.ts";

/** Writes a value that is not NULL, without its length. */
type Encoder = (out: MessageWriter, value: Value) => void;
type ListType = Extract<DataType, { kind: "array" | "bitmap" }>;

const NULL_LENGTH = -1;
const NEEDS_QUOTES_IN_ARRAY = /^$|^null$|[{},"\\ \t\n\r\v\f]/i;

const elementOf = (type: ListType): DataType => (type.kind === "array" ? type.element : { kind: "integer" });

function textOf(value: Value, type: DataType): string {
  if (type.kind === "boolean") return value ? "t" : "f";
  if (type.kind !== "array" && type.kind !== "bitmap") return formatValue(value, type);
  const element = elementOf(type);
  const items = Array.from(value as Iterable<Value>, (item) => {
    if (item === null) return "NULL";
    const text = textOf(item, element);
    return NEEDS_QUOTES_IN_ARRAY.test(text) ? `"${text.replace(/["\\]/g, "\\$&")}"` : text;
  });
  return `{${items.join(",")}}`;
}

function writeValue(out: MessageWriter, value: Value, encode: Encoder): void {
  if (value === null) return void out.int32(NULL_LENGTH);
  const start = out.reserveLength();
  encode(out, value);
  out.setLength(start, false);
}

function textEncoder(type: DataType): Encoder {
  if (type.kind === "text" || type.kind === "integer") return (out, value) => out.text(String(value));
  // Grouped results repeat their days, which are slow to spell.
  const texts = new Map<Value, string>();
  const remembered = (value: Value): string =>
    texts.get(value) ?? (texts.set(value, textOf(value, type)).get(value) as string);
  return (out, value) => out.text(type.kind === "date" ? remembered(value) : textOf(value, type));
}

function arrayEncoder(element: DataType): Encoder {
  const [oid, encode] = [oidOf(pgTypeOf(element)), binaryEncoder(element)];
  return (out, value) => {
    const items = [...(value as Iterable<Value>)];
    // The number of dimensions, whether it has a NULL, the elements' type, then each dimension's length and first index.
    out.int32(Math.sign(items.length)).int32(Number(items.includes(null)));
    out.int32(oid);
    if (items.length > 0) out.int32(items.length).int32(1);
    for (const item of items) writeValue(out, item, encode);
  };
}

function binaryEncoder(type: DataType): Encoder {
  switch (type.kind) {
    case "integer":
    case "uint32":
      return (out, value) => out.int64(value as Whole);
    case "double":
      return (out, value) => out.float64(value as number);
    case "decimal":
      return (out, value) => writeNumeric(out, value as Whole, type.scale);
    case "boolean":
      return (out, value) => out.byte(Number(value));
    case "date":
      return (out, value) => out.int32((value as number) - EPOCH_DAYS);
    case "timestamp": {
      const zone = zoneOf(type);
      return (out, value) => out.int64(addWholes(zone.toLocal(value as Whole), -EPOCH_MICROS));
    }
    case "interval":
      return (out, value) => {
        const { microseconds, days, months } = value as Interval;
        out.int64(microseconds).int32(days).int32(months);
      };
    case "array":
    case "bitmap":
      return arrayEncoder(elementOf(type));
    case "text":
    case "unknown":
      return (out, value) => out.text(value as string);
  }
}

/** Gives a function that writes one row of a batch of columns. */
export function rowEncoder(
  types: DataType[],
  formats: Format[],
): (out: MessageWriter, columns: Value[][], row: number) => void {
  const encoders = types.map(
    (type, column): Encoder => (formatAt(formats, column) === BINARY_FORMAT ? binaryEncoder(type) : textEncoder(type)),
  );
  return (out, columns, row) => {
    const start = out.letter("D").reserveLength();
    out.int16(encoders.length);
    for (let column = 0; column < encoders.length; column++) writeValue(out, columns[column][row], encoders[column]);
    out.setLength(start, true);
  };
}
