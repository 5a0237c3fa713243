// The copy of a lookup that a store keeps, for later builds and for queries on the lookup alone.

import { type BlockRef, BlockWriter, readBlocks } from "../../../store/blocks.ts";
import { DATA_FOLDER } from "../../../store/layout.ts";
import type { Store } from "../../../store/store.ts";
import type { PackedValues } from "../../../values/coded-column.ts";
import { expand } from "../../../values/packed.ts";
import type { ColumnType, TypedValues } from "../../../values/types.ts";
import { isWide } from "../../../values/wide-decimal.ts";
import { inZone } from "../../../values/zones.ts";
import { concatNumbers } from "../../columns/loops.ts";
import type { Table, TableColumn } from "../../columns/table.ts";
import { upgradeTimes } from "../../segment/times.ts";

/** A lookup's file, as the manifest describes it. */
export interface StoredLookup {
  file: string;
  rows: number;
  /** Each has a block of 32-bit codes, then either one of 64-bit values or, for text and wide decimals, one of offsets and one of bytes. */
  columns: { name: string; type: ColumnType; blocks: BlockRef[] }[];
}

export async function writeLookup(store: Store, { rows, columns }: Table): Promise<StoredLookup> {
  const file = new BlockWriter();
  const stored = Array.from(columns, ([name, { type, codes, values }]) => {
    const arrays = [concatNumbers([codes]), ...("offsets" in values ? [values.offsets, values.bytes] : [values])];
    return { name, type, blocks: arrays.map((array) => file.add(array)) };
  });
  return { file: await file.save(store, DATA_FOLDER), rows, columns: stored };
}

function valuesOf(type: ColumnType, [first, bytes]: ArrayBuffer[]): PackedValues {
  if (type.kind === "text" || isWide(type)) return { offsets: new Uint32Array(first), bytes: new Uint8Array(bytes) };
  return type.kind === "double" ? new Float64Array(first) : new BigInt64Array(first);
}

export async function readLookupTable(
  store: Store,
  { file, rows, columns }: StoredLookup,
  zone?: string,
): Promise<Table> {
  const refs = columns.flatMap((column) => column.blocks);
  const buffers = (await readBlocks(store, file, refs)).map((block) => new Uint8Array(block).buffer);
  const entries = columns.map(({ name, type, blocks }): [string, TableColumn] => {
    const [codes, ...rest] = buffers.splice(0, blocks.length);
    const values = valuesOf(type, rest);
    upgradeTimes(values, type, zone);
    return [name, { type: inZone(type, zone), codes: new Uint32Array(codes), values }];
  });
  return { rows, columns: new Map(entries) };
}

/** A stored lookup's columns, in the order of its schema. */
export async function readLookup(store: Store, stored: StoredLookup, zone?: string): Promise<TypedValues[]> {
  const { columns } = await readLookupTable(store, stored, zone);
  return Array.from(columns.values(), (column) => ({ type: column.type, values: expand(column, column.type) }));
}
