// Parameters as the engine takes them. Every value becomes text, which the engine reads as it reads a literal.
import { formatDate, formatTimestamp } from "../../../../../src/values/calendar.ts";
import { decimalType } from "../../../../../src/values/decimal.ts";
import { formatInterval } from "../../../../../src/values/interval.ts";
import { TypedParameter } from "../../../../../src/values/typed-parameter.ts";
import { type DataType, toWhole } from "../../../../../src/values/types.ts";
import { postgresError } from "../errors.ts";
import { decodeText, Payload } from "../wire/payload.ts";
import { readNumeric } from "./numeric.ts";
import {
  BINARY_FORMAT,
  EPOCH_DAYS,
  EPOCH_MICROS,
  type Parameter,
  type PgTypeName,
  typeOfOid,
  UNSPECIFIED,
} from "./types.ts";

/** The types that fix a parameter's type. With any other, the statement decides, as it does for a quoted literal. */
const ENGINE_TYPES: Partial<Record<PgTypeName, DataType>> = {
  bool: { kind: "boolean" },
  int2: { kind: "integer" },
  int4: { kind: "integer" },
  int8: { kind: "integer" },
  float4: { kind: "double" },
  float8: { kind: "double" },
  numeric: decimalType(0),
  date: { kind: "date" },
  timestamp: { kind: "timestamp" },
  timestamptz: { kind: "timestamp" },
  interval: { kind: "interval" },
};

const readText = (payload: Payload): string => decodeText(payload.rest());
const readTimestamp = (payload: Payload): string => formatTimestamp(toWhole(payload.int64() + BigInt(EPOCH_MICROS)));

const BINARY_READERS: Record<PgTypeName, (payload: Payload) => string> = {
  bool: (payload) => String(payload.letter() !== "\0"),
  int2: (payload) => String(payload.int16()),
  int4: (payload) => String(payload.int32()),
  int8: (payload) => String(payload.int64()),
  oid: (payload) => String(payload.uint32()),
  float4: (payload) => String(payload.float32()),
  float8: (payload) => String(payload.float64()),
  numeric: readNumeric,
  date: (payload) => formatDate(payload.int32() + EPOCH_DAYS),
  timestamp: readTimestamp,
  timestamptz: (payload) => `${readTimestamp(payload)}+00`,
  interval: (payload) =>
    formatInterval({ microseconds: Number(payload.int64()), days: payload.int32(), months: payload.int32() }),
  uuid: (payload) =>
    payload
      .rest()
      .toString("hex")
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
  text: readText,
  varchar: readText,
  bpchar: readText,
  name: readText,
};

/** Drivers add their own zone to a date or a timestamp, and PostgreSQL ignores it. */
const WITH_OFFSET = /^(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::[\d.]+)?)?) ?(?:Z|[+-]\d\d(?::?\d\d){0,2})$/;
const ARRAY_ITEM = /\s*(?:"((?:[^"\\]|\\.)*)"\s*|([^{},"\\\s][^{},"\\]*))(?:,(?!$)|$)/gsy;

function readBinary(bytes: Uint8Array | null, type: PgTypeName): string | null {
  if (bytes === null) return null;
  const payload = new Payload(bytes);
  const text = BINARY_READERS[type](payload);
  payload.end();
  return text;
}

function readBinaryArray(bytes: Uint8Array, type: PgTypeName): (string | null)[] {
  const payload = new Payload(bytes);
  // The flag for NULLs and the elements' type add nothing, and neither does a dimension's first index.
  const [dimensions] = [payload.int32(), payload.int32(), payload.int32()];
  if (dimensions > 1) throw postgresError("feature_not_supported", "Arrays of arrays are not supported.");
  const [length] = dimensions === 1 ? [payload.int32(), payload.int32()] : [0];
  const items: (string | null)[] = [];
  while (items.length < length) items.push(readBinary(payload.value(), type));
  payload.end();
  return items;
}

function readTextArray(text: string): (string | null)[] {
  const body = /^\s*\{(.*)}\s*$/s.exec(text)?.[1].trim();
  const items = [...(body ?? "").matchAll(ARRAY_ITEM)];
  if (items.reduce((length, [item]) => length + item.length, 0) !== body?.length) {
    throw postgresError("invalid_text_representation", 'A parameter is no list of values, such as {a,"b c"}.');
  }
  return items.map(([, inQuotes, bare]) => {
    if (inQuotes !== undefined) return inQuotes.replace(/\\(.)/gs, "$1");
    return /^null\s*$/i.test(bare) ? null : bare.trimEnd();
  });
}

/** Whether a value can be read only once the statement has given it a type. */
export function needsType({ oid, format, bytes }: Parameter): boolean {
  if (oid !== UNSPECIFIED || bytes === null) return false;
  if (format === BINARY_FORMAT) return true;
  const text = decodeText(bytes);
  return text.startsWith("{") || WITH_OFFSET.test(text);
}

export function engineTypeOf(oid: number): DataType | undefined {
  const type = typeOfOid(oid);
  const element = type && ENGINE_TYPES[type.name];
  return element && type.isArray ? { kind: "array", element } : element;
}

export function decodeParameter({ oid, format, bytes }: Parameter): unknown {
  const type = typeOfOid(oid);
  if (!type && bytes && format === BINARY_FORMAT) {
    throw postgresError(
      "feature_not_supported",
      `A binary parameter of type ${oid} is not supported. Send it as text.`,
    );
  }
  const { name, isArray } = type ?? { name: "text", isArray: false };
  const withoutOffset = (text: string | null): string | null =>
    text && (name === "date" || name === "timestamp") ? text.replace(WITH_OFFSET, "$1") : text;
  const read = (given: Uint8Array): unknown => {
    if (format === BINARY_FORMAT) return isArray ? readBinaryArray(given, name) : readBinary(given, name);
    return isArray ? readTextArray(decodeText(given)).map(withoutOffset) : withoutOffset(decodeText(given));
  };
  const value = bytes && read(bytes);
  return name in ENGINE_TYPES ? new TypedParameter(value, name, isArray) : value;
}
