// The day and the key of each row, from rows that are about to be cubed or from a stored segment.

import { toKeyBytes } from "../../../dictionary/keys/bytes.ts";
import { TriecubeError } from "../../../errors.ts";
import { buildModule } from "../../../kernel/generated/build.ts";
import { columnLength, type Utf8Column } from "../../../kernel/utf8-column.ts";
import type { Store } from "../../../store/store.ts";
import type { CodedColumn, Codes, PackedValues } from "../../../values/coded-column.ts";
import { commandLine } from "../../model/commands.ts";
import { quotedName } from "../../model/errors.ts";
import { type CubeSchema, typeOf } from "../../model/schema.ts";
import { RowColumnReader } from "../../rows/read-piece.ts";
import { dimensionOf } from "../../segment/dimensions.ts";
import { findRowColumn, hasRows, holdsColumn, type RowSegment } from "../../segment/pages.ts";
import type { RowPiece, Segment } from "../../segment/segment.ts";
import { daysOfTimes } from "../../segment/times.ts";
import type { BatchSlice } from "../assemble/pieces.ts";

export interface KeyRows {
  /** Each row's key, as one more than its place among `keys`, or 0 for none. */
  codes: Codes;
  keys: Utf8Column;
  /** Each row's place among `days`. */
  dayCodes: Codes;
  days: (number | null)[];
}

const isCounted = ({ distinct, key }: CubeSchema): boolean =>
  distinct.some(({ column, scope }) => column === key && scope === "global");

function idsAsKeys(ids: Uint32Array): Utf8Column {
  const offsets = new Uint32Array(ids.length + 1);
  for (let i = 1; i < offsets.length; i++) offsets[i] = 4 * i;
  return { bytes: new Uint8Array(ids.buffer, ids.byteOffset, ids.byteLength), offsets };
}

function withoutEmpty(codes: Codes, { offsets }: Utf8Column): Codes {
  let first = 1;
  while (first < offsets.length && offsets[first - 1] < offsets[first]) first++;
  return first === offsets.length
    ? codes
    : codes.map((code) => (code && offsets[code - 1] === offsets[code] ? 0 : code));
}

function keyRows(schema: CubeSchema, key: CodedColumn<PackedValues | Uint32Array>, time?: CodedColumn): KeyRows {
  const { codes, values } = key;
  const days = time && schema.time ? daysOfTimes(time.values, typeOf(schema, schema.time.column)) : [];
  const isText = "offsets" in values;
  return {
    // Empty text is no key, as where a formula joins fields that are missing.
    codes: isText ? withoutEmpty(codes, values) : codes,
    keys: values instanceof Uint32Array ? idsAsKeys(values) : toKeyBytes(values),
    dayCodes: time?.codes ?? new Uint8Array(codes.length),
    days: [null, ...days],
  };
}

export function keysOfPiece(schema: CubeSchema, { ids, details, measures, dimensions }: RowPiece): KeyRows {
  const name = schema.key as string;
  const key = isCounted(schema) ? ids.get(name) : (details.get(name) ?? measures.get(name) ?? dimensions.get(name));
  return keyRows(schema, key as CodedColumn, dimensions.get(schema.time?.column ?? ""));
}

/** A schema and a slice of only the time and the key, so that nothing else is read. */
export function narrowToKey(schema: CubeSchema, slice: BatchSlice): [CubeSchema, BatchSlice] {
  const isRead = (name: string): boolean => name === schema.key || name === schema.time?.column;
  const only = <Column>(columns: Map<string, Column>) => new Map([...columns].filter(([name]) => isRead(name)));
  const { columns, keyed, details } = slice.saved;
  return [
    {
      ...schema,
      columns: schema.columns.filter(({ name }) => isRead(name)),
      dimensions: schema.dimensions.filter(isRead),
      derived: schema.derived.filter(({ column }) => isRead(column)),
      distinct: schema.distinct.filter(({ column }) => isRead(column)),
      measures: schema.measures.filter(isRead),
    },
    { ...slice, saved: { columns: only(columns), keyed: only(keyed), details: only(details) } },
  ];
}

/** Whether a segment's rows have the schema's key. Those from before the model had that column do not. */
export function holdsKeys({ key = "" }: CubeSchema, segment: Segment): segment is RowSegment {
  return hasRows(segment) && holdsColumn(segment, key);
}

export async function keysOfSegment(store: Store, schema: CubeSchema, segment: RowSegment): Promise<KeyRows> {
  const name = schema.key as string;
  const canCompare = isCounted(schema)
    ? findRowColumn(segment, name, "ids", "wideIds") >= 0
    : findRowColumn(segment, name, "numbers", "text") >= 0 || dimensionOf(segment, name);
  if (!canCompare) {
    throw new TriecubeError(
      "INVALID_MODEL",
      `The key ${quotedName(name)} has another role in the rows that cube ${quotedName(schema.name)} holds of these days. Apply the model to them first: ${commandLine("rebuild", store.location, "--cube", schema.name, "--model", "model.json")}`,
    );
  }
  const reader = new RowColumnReader(store, schema, segment);
  const time = schema.time ? await reader.dimension(schema.time.column) : undefined;
  return keyRows(schema, await (isCounted(schema) ? reader.ids(name) : reader.values(name)), time);
}

/** A 32-bit hash of each key. Those of different salts are unrelated. */
export function hashKeys(keys: Utf8Column, salt = 1): Uint32Array {
  const [kernel, count] = [buildModule.recent, columnLength(keys)];
  return kernel.scoped((scope) => {
    const hashes = scope.allocate(4 * count);
    kernel.exports.hashTexts(scope.put(keys.bytes), scope.put(keys.offsets), count, salt, hashes);
    return kernel.u32(hashes, count).slice();
  });
}
