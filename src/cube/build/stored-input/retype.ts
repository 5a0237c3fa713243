// Gives a stored column the type that a new model asks for. Where that is no mere widening, its values go through the
// readers of input, so that they come out as a build from files would have them.

import { fromKeyBytes, packedType, toKeyBytes } from "../../../dictionary/keys/bytes.ts";
import { Interner } from "../../../dictionary/keys/interner.ts";
import { TriecubeError } from "../../../errors.ts";
import { type ColumnRequest, openInput, type ReadRequest } from "../../../input/index.ts";
import { concatColumns } from "../../../kernel/utf8-column.ts";
import type { CodedColumn } from "../../../values/coded-column.ts";
import { isIdType } from "../../../values/id-spellings.ts";
import { unpack } from "../../../values/packed.ts";
import { formatValue } from "../../../values/present.ts";
import { isNumeric, isTemporal, sameType } from "../../../values/type-names.ts";
import type { ColumnType } from "../../../values/types.ts";
import { isWide } from "../../../values/wide-decimal.ts";
import { widen } from "../../../values/widen.ts";
import { inZone } from "../../../values/zones.ts";
import { shift, translate } from "../../columns/loops.ts";
import { concatCodes, countValues, type TableColumn, unifyTypes, widenColumn } from "../../columns/table.ts";
import { UNKNOWN_TYPE } from "../../model/column-catalog.ts";
import { quotedName } from "../../model/errors.ts";
import { readSettled } from "../extract/read-splits.ts";

const BATCH_BYTES = 2 ** 26;

/** The same rows, with each value listed once. */
export function withoutRepeats({ codes, values }: CodedColumn): CodedColumn {
  const interner = new Interner();
  const places = interner.add(toKeyBytes(values));
  if (interner.size === places.length) return { codes, values };
  const { bytes, offsets } = interner.values();
  const keys = { bytes: bytes.slice(), offsets: offsets.slice() };
  return { codes: translate(codes, shift(places, 1)), values: fromKeyBytes(keys, packedType(values)) };
}

/** Whether the stored values mean something else under the request, as text does that is to be a number or an id. */
function mustReadAgain(stored: ColumnType, { type, role }: ColumnRequest): boolean {
  if (stored.kind === "unknown") return false;
  if (!type) return (role === "time" && !isTemporal(stored)) || (role === "measure" && !isNumeric(stored));
  if (type.kind === "text") return role === "id" && !isIdType(stored);
  if (isWide(stored) && !(isWide(type) && sameType(stored, type))) return true;
  const isWidening = widen(stored, type)?.kind === type.kind && type.kind !== "decimal" && type.kind !== "uint32";
  return !isWidening && !sameType(stored, type);
}

/** Reads texts as a file's column. Those that do not fit are refused, since stored rows cannot be skipped. */
async function readTexts(texts: string[], wanted: ColumnRequest, { zone, remembered }: ReadRequest) {
  const input = await openInput(texts.map((text) => ({ [wanted.name]: text })));
  const request = { columns: [wanted], zone, remembered, memoryBytes: BATCH_BYTES, maxBadRows: texts.length };
  const { results, badRows } = await readSettled(input.splits(Infinity), request, async ([split]) => {
    const reader = input.read(split, request);
    const parts: TableColumn[] = [];
    for await (const { columns } of reader) parts.push({ ...columns[0], raw: undefined });
    return [{ report: reader.report, parts }];
  });
  if (badRows.length === 0) return results[0].parts;
  const [{ reason, value = "" }] = badRows;
  throw new TriecubeError(
    "INVALID_INPUT",
    `The stored column ${quotedName(wanted.name)} holds ${quotedName(value)}, which does not fit the new model. ${reason} Convert it in a computed column instead.`,
  );
}

async function readAgain(column: TableColumn, wanted: ColumnRequest, request: ReadRequest): Promise<TableColumn> {
  const { codes, values } = withoutRepeats(column);
  const texts = unpack(values, column.type).map((value) => formatValue(value, column.type));
  const read = await readTexts(texts, wanted, request);
  const type = read.map((part) => part.type).reduce(unifyTypes);
  const parts = read.map((part) => widenColumn(wanted.name, part, inZone(type, request.zone)));
  const keys = concatColumns(parts.map((part) => toKeyBytes(part.values)));
  const joined = {
    codes: translate(codes, concatCodes(parts)),
    values: fromKeyBytes(keys, packedType(parts[0].values)),
  };
  return { type, ...withoutRepeats(joined) };
}

export async function asRequested(
  column: TableColumn,
  wanted: ColumnRequest,
  request: ReadRequest,
): Promise<TableColumn> {
  const { kind } = column.type;
  // Only the new model gives times their zone, and only its word makes a column `uint32`.
  const stored =
    kind === "timestamp" ? { kind } : kind === "uint32" && !wanted.type ? { kind: "integer" as const } : column.type;
  const isEmpty = countValues(column.values) === 0;
  if (!isEmpty && mustReadAgain(stored, wanted)) return readAgain(column, wanted, request);
  const floor = wanted.atLeast ?? UNKNOWN_TYPE;
  const type = wanted.type ?? (isEmpty ? floor : unifyTypes(floor, stored));
  const from = isEmpty ? UNKNOWN_TYPE : column.type;
  return { type, ...widenColumn(wanted.name, { ...column, type: from }, inZone(type, request.zone)) };
}
