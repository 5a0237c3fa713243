import type { ColumnType, DataType } from "./types.ts";

/** The most digits that every 64-bit integer can hold. */
export const MAX_STORED_DIGITS = 18;
/** The greatest precision that a column can declare. */
export const MAX_DECLARED_DIGITS = 38;

const PLAIN_KINDS = ["text", "integer", "double", "boolean", "date", "timestamp", "uint32"] as const;
const DECIMAL = /^decimal\s*\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)$/;

/** A type as models and results spell it. */
export function typeName(type: DataType): string {
  if (type.kind === "decimal") return `decimal(${type.precision},${type.scale})`;
  return type.kind === "array" ? `${typeName(type.element)}[]` : type.kind;
}

/** The type that a model's spelling means, if a column can have it. */
export function parseTypeName(text: string): ColumnType | undefined {
  const name = text.trim().toLowerCase();
  const kind = PLAIN_KINDS.find((plain) => plain === name);
  if (kind) return { kind };
  const [, precision, scale] = DECIMAL.exec(name)?.map((part) => Number(part ?? 0)) ?? [];
  const storable = precision >= 1 && precision <= MAX_DECLARED_DIGITS && scale <= precision;
  return storable ? { kind: "decimal", precision, scale } : undefined;
}

export function sameType(a: DataType, b: DataType): boolean {
  if (a.kind === "bitmap" && b.kind === "bitmap") return a.dictionary === b.dictionary;
  return typeKey(a) === typeKey(b);
}

/** Like `typeName`, but it also tells apart the types that users know by one name. */
export function typeKey(type: DataType): string {
  if (type.kind === "array") return `${typeKey(type.element)}[]`;
  if (type.kind === "timestamp") return type.clock ? "clock" : `timestamp ${type.zone ?? "UTC"}`;
  return isQuotient(type) ? "quotient" : typeName(type);
}

export function isQuotient(type: DataType): boolean {
  return type.kind === "double" && type.quotient === true;
}

export function isNumeric({ kind }: DataType): boolean {
  return kind === "integer" || kind === "decimal" || kind === "double" || kind === "uint32";
}

export function isTemporal({ kind }: DataType): boolean {
  return kind === "date" || kind === "timestamp";
}
