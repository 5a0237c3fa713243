// Matches rows with a lookup's rows, on one key or several.

import { toKeyBytes } from "../../../dictionary/keys/bytes.ts";
import { Interner } from "../../../dictionary/keys/interner.ts";
import { TriecubeError } from "../../../errors.ts";
import { decodeStrings, encodeStrings, type Utf8Column } from "../../../kernel/utf8-column.ts";
import type { CodedColumn } from "../../../values/coded-column.ts";
import { canonicalId, isIdType } from "../../../values/id-spellings.ts";
import { expand } from "../../../values/packed.ts";
import { formatValue } from "../../../values/present.ts";
import { type Combinations, combinationsOf } from "../../cells/combinations.ts";
import { concatNumbers, gatherElements, invert, shift, translate } from "../../columns/loops.ts";
import {
  countValues,
  dropRows,
  type Table,
  type TableColumn,
  takeRows,
  unifyTypes,
  widenColumn,
} from "../../columns/table.ts";
import type { LookupSchema } from "../../model/schema.ts";
import { loosenKeys } from "./loose-keys.ts";

/** One coding of the rows of several columns, one after another, in which equal values have equal codes. */
function codeTogether(columns: readonly CodedColumn[]): { codes: Uint32Array; values: number } {
  const interner = new Interner();
  const codes = columns.map(({ codes, values }) => translate(codes, shift(interner.add(toKeyBytes(values)), 1)));
  return { codes: concatNumbers(codes), values: interner.size };
}

const keysOf = (lookup: LookupSchema, table: Table): TableColumn[] =>
  lookup.on.map(([, key]) => table.columns.get(key) as TableColumn);

function requireUniqueKeys(lookup: LookupSchema, table: Table, { count, ofRow }: Combinations): void {
  if (count === table.rows) return;
  const lastRow = invert(ofRow, count);
  const row = ofRow.findIndex((combination, row) => lastRow[combination] !== row + 1);
  const key = keysOf(lookup, takeRows(table, Uint32Array.of(row))).map(
    (column, i) => `${lookup.on[i][1]} = ${JSON.stringify(formatValue(expand(column, column.type)[0], column.type))}`,
  );
  throw new TriecubeError(
    "INVALID_INPUT",
    `The lookup "${lookup.name}"${lookup.file ? ` (${lookup.file})` : ""} has more than one row with ${key.join(" and ")}. Keep one row for each key.`,
  );
}

/** The rows of a lookup that can match, which are those with no NULL key. It refuses a key that two of them have. */
export function joinableRows(lookup: LookupSchema, whole: Table): Table {
  let table = whole;
  for (const [, key] of lookup.on) {
    const { codes, values } = table.columns.get(key) as TableColumn;
    table = dropRows(table, gatherElements(new Uint32Array(countValues(values) + 1).fill(1, 0, 1), codes));
  }
  const keys = keysOf(lookup, table).map((key) => codeTogether([key]));
  if (table.rows > 0) requireUniqueKeys(lookup, table, combinationsOf(keys, table.rows));
  return table;
}

/** Keys that were stored or typed as something else, in the spelling of the ids that they must match. */
function asIds({ codes, values }: CodedColumn): CodedColumn {
  return { codes, values: encodeStrings(decodeStrings(values as Utf8Column).map(canonicalId)) };
}

type NamedKey = [name: string, column: TableColumn];

function matchSpellings(pairs: CodedColumn[][]): Uint32Array {
  const rows = pairs[0][0].codes.length;
  const keys = pairs.map(codeTogether);
  const { count, ofRow } = combinationsOf(keys, keys[0].codes.length);
  return gatherElements(invert(ofRow.subarray(0, rows), count), ofRow.subarray(rows));
}

/**
 * For each row of the `hosts`, one more than a row of the `keys` that it matches, or 0. Text that no key equals matches
 * one that differs only by spaces around it or by Unicode form.
 */
export function matchKeys(keys: readonly NamedKey[], hosts: readonly NamedKey[]): Uint32Array {
  const types = keys.map(([, key], i) => unifyTypes(key.type, hosts[i][1].type));
  const pairs = keys.map((key, i) => {
    const holdsIds = isIdType(key[1].type) || isIdType(hosts[i][1].type);
    return [key, hosts[i]].map(([name, column]) => {
      const widened = widenColumn(name, column, types[i]);
      return holdsIds && !isIdType(column.type) ? asIds(widened) : widened;
    });
  });
  const matches = matchSpellings(pairs);
  if (!matches.includes(0)) return matches;
  const loose = pairs.map((pair, i) => (types[i].kind === "text" ? pair.map(loosenKeys) : pair));
  if (loose.every(([key, host], i) => key === pairs[i][0] && host === pairs[i][1])) return matches;
  return matchSpellings(loose).map((match, row) => matches[row] || match);
}

/** For each row of the `hosts`, one more than the row of `table` that it matches, or 0. */
export function matchRows(lookup: LookupSchema, table: Table, hosts: readonly TableColumn[]): Uint32Array {
  return matchKeys(
    keysOf(lookup, table).map((key, i) => [lookup.on[i][1], key]),
    hosts.map((host, i) => [lookup.on[i][0], host]),
  );
}
