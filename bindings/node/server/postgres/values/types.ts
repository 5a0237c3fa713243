// PostgreSQL's types, and which of them stands for each of ours.
import type { DataType } from "../../../../../src/values/types.ts";

/** Text or binary. */
export type Format = 0 | 1;
export const TEXT_FORMAT = 0;
export const BINARY_FORMAT = 1;

/** A list of formats has one for each column, one for all, or none to mean text. */
export const formatAt = (formats: Format[], column: number): Format =>
  formats[formats.length === 1 ? 0 : column] ?? TEXT_FORMAT;

/** A type's number (OID), that of an array of it, and its size in bytes, or -1 if that varies. From `pg_type`. */
const PG_TYPES = {
  bool: [16, 1000, 1],
  name: [19, 1003, 64],
  int8: [20, 1016, 8],
  int2: [21, 1005, 2],
  int4: [23, 1007, 4],
  text: [25, 1009, -1],
  oid: [26, 1028, 4],
  float4: [700, 1021, 4],
  float8: [701, 1022, 8],
  bpchar: [1042, 1014, -1],
  varchar: [1043, 1015, -1],
  date: [1082, 1182, 4],
  timestamp: [1114, 1115, 8],
  timestamptz: [1184, 1185, 8],
  interval: [1186, 1187, 16],
  numeric: [1700, 1231, -1],
  uuid: [2950, 2951, 16],
} as const;

export type PgTypeName = keyof typeof PG_TYPES;

export interface PgType {
  name: PgTypeName;
  isArray: boolean;
}

/** The OID of a parameter whose type the client leaves to the server. */
export const UNSPECIFIED = 0;

/** A column of a result. */
export interface PgField {
  name: string;
  oid: number;
  size: number;
  /** A numeric's precision and scale, or -1. */
  modifier: number;
}

/** A value of `$1`, `$2` and so on, as it came. */
export interface Parameter {
  oid: number;
  format: Format;
  bytes: Uint8Array | null;
}

const TYPE_OF_OID = new Map<number, PgType>(
  Object.entries(PG_TYPES).flatMap(([name, [oid, arrayOid]]) => [
    [oid, { name: name as PgTypeName, isArray: false }],
    [arrayOid, { name: name as PgTypeName, isArray: true }],
  ]),
);

export const typeOfOid = (oid: number): PgType | undefined => TYPE_OF_OID.get(oid);

export function oidOf({ name, isArray }: { name: string; isArray: boolean }): number {
  return Object.hasOwn(PG_TYPES, name) ? PG_TYPES[name as PgTypeName][isArray ? 1 : 0] : UNSPECIFIED;
}

const NAME_OF_KIND = {
  text: "text",
  unknown: "text",
  integer: "int8",
  uint32: "int8",
  double: "float8",
  decimal: "numeric",
  boolean: "bool",
  date: "date",
  timestamp: "timestamp",
  interval: "interval",
} as const;

/** A bitmap goes as the array of its ids. */
export function pgTypeOf(type: DataType): PgType {
  if (type.kind === "bitmap") return { name: "int8", isArray: true };
  if (type.kind === "array") return { name: pgTypeOf(type.element).name, isArray: true };
  return { name: NAME_OF_KIND[type.kind], isArray: false };
}

export function fieldOf({ name, type }: { name: string; type: DataType }): PgField {
  const pgType = pgTypeOf(type);
  const size = pgType.isArray ? -1 : PG_TYPES[pgType.name][2];
  const modifier = type.kind === "decimal" ? ((Math.max(type.precision, type.scale) << 16) | type.scale) + 4 : -1;
  return { name, oid: oidOf(pgType), size, modifier };
}

/** Binary dates and timestamps count from 2000-01-01. */
export const EPOCH_DAYS = 10_957;
export const EPOCH_MICROS = EPOCH_DAYS * 86_400_000_000;
