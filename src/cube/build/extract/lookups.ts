// Reads the lookups of a build, each whole.
import { fromKeyBytes, packedType, toKeyBytes } from "../../../dictionary/keys/bytes.ts";
import type { InputTable, ReadRequest, SplitReport } from "../../../input/index.ts";
import { concatColumns } from "../../../kernel/utf8-column.ts";
import type { Store } from "../../../store/store.ts";
import { pack } from "../../../values/packed.ts";
import type { ColumnType } from "../../../values/types.ts";
import { concatCodes, type Table, type TableColumn, widenTable } from "../../columns/table.ts";
import { qualified } from "../../model/lookups.ts";
import { type CubeSchema, type LookupSchema, typeOf } from "../../model/schema.ts";
import { readSettled } from "./read-splits.ts";
import { columnNamed, extentsOf, requestFor, tableOfBatch, widenSchema, withRoomFor } from "./requests.ts";
import { readLookupTable, type StoredLookup } from "./stored-lookup.ts";

/** A new version of a lookup, or the copy that an earlier build stored. */
export type LookupSource = InputTable | StoredLookup;

export const isStoredLookup = (source: LookupSource): source is StoredLookup => "file" in source;

function concatColumn(parts: readonly TableColumn[], type: ColumnType): TableColumn {
  const keys = concatColumns(parts.map(({ values }) => toKeyBytes(values)));
  return { type, codes: concatCodes(parts), values: fromKeyBytes(keys, packedType(pack([], type))) };
}

async function readBatches(input: InputTable, request: ReadRequest): Promise<Table[]> {
  const { results } = await readSettled(input.splits(request.memoryBytes), request, async (splits) => {
    const read: { report: SplitReport; tables: Table[] }[] = [];
    for (const split of splits) {
      const reader = input.read(split, request);
      const tables: Table[] = [];
      for await (const batch of reader) tables.push(tableOfBatch(batch, request.columns));
      read.push({ report: reader.report, tables });
    }
    return read;
  });
  return results.flatMap(({ tables }) => tables);
}

/** A lookup's rows, and the schema with its types widened to take them. */
export async function loadLookup(
  store: Store,
  schema: CubeSchema,
  lookup: LookupSchema,
  source: LookupSource,
  request: Omit<ReadRequest, "columns">,
): Promise<{ table: Table; schema: CubeSchema }> {
  const inSchema = (column: string): string => qualified(lookup, column);
  const columns = lookup.columns.map((name) => requestFor(schema, columnNamed(schema, inSchema(name)), name));
  const batches = isStoredLookup(source)
    ? [await readLookupTable(store, source, schema.time?.zone)]
    : await readBatches(source, { ...request, columns });
  const seen = batches.flatMap((batch) => [...batch.columns]);
  const widened = withRoomFor(
    widenSchema(
      schema,
      seen.map(([name, { type }]) => [inSchema(name), type]),
    ),
    batches.flatMap(extentsOf).map(([name, extent]) => [inSchema(name), extent]),
  );
  const finalType = (name: string): ColumnType => typeOf(widened, inSchema(name));
  const parts = batches.map((batch) => widenTable(batch, finalType));
  const joined = lookup.columns.map((name): [string, TableColumn] => [
    name,
    concatColumn(
      parts.map((part) => part.columns.get(name) as TableColumn),
      finalType(name),
    ),
  ]);
  return { table: { rows: parts.reduce((sum, { rows }) => sum + rows, 0), columns: new Map(joined) }, schema: widened };
}
