// Reads some pages of a row table as a batch of input: ids become their values again, and times are exact.
import { fromKeyBytes, packedType } from "../../../dictionary/keys/bytes.ts";
import { DictionaryReader } from "../../../global-dictionary/reader.ts";
import type { InputBatch, ReadRequest, Split, SplitReader, SplitReport, TypedColumn } from "../../../input/index.ts";
import type { DictionaryState } from "../../../store/manifest.ts";
import type { Store } from "../../../store/store.ts";
import type { CodedColumn } from "../../../values/coded-column.ts";
import { pack } from "../../../values/packed.ts";
import { gatherElements } from "../../columns/loops.ts";
import { splitColumn, type TableColumn } from "../../columns/table.ts";
import { UNKNOWN_TYPE } from "../../model/column-catalog.ts";
import { type CubeSchema, typeOf } from "../../model/schema.ts";
import { RowColumnReader } from "../../rows/read-piece.ts";
import { dimensionOf } from "../../segment/dimensions.ts";
import { findRowColumn, holdsColumn, type RowSegment } from "../../segment/pages.ts";
import type { DayRange } from "../../segment/segment.ts";
import { daysOfTimes } from "../../segment/times.ts";
import { withPageLimit } from "../encode-ids/page-limit.ts";
import { asRequested, withoutRepeats } from "./retype.ts";

export interface StoredRowInput {
  schema: CubeSchema;
  segment: RowSegment;
  dictionaries: Map<string, DictionaryState>;
  only?: DayRange;
  /** The columns whose values must each be listed once. */
  worked: string[];
}

export interface StoredSplit extends Split {
  stored: StoredRowInput;
}

function widenIds(ids: Uint32Array): BigInt64Array {
  const halves = new Uint32Array(2 * ids.length);
  for (let i = 0; i < ids.length; i++) halves[2 * i] = ids[i];
  return new BigInt64Array(halves.buffer);
}

/** The rows whose day is in a range. */
async function rowsWithin(reader: RowColumnReader, schema: CubeSchema, [first, last]: DayRange): Promise<Uint32Array> {
  const name = schema.time?.column as string;
  const { codes, values } = await reader.dimension(name);
  const days = daysOfTimes(values, typeOf(schema, name));
  const rows = Uint32Array.from(codes.keys());
  return rows.filter((row) => codes[row] > 0 && first <= days[codes[row] - 1] && days[codes[row] - 1] <= last);
}

async function readBatch(store: Store, stored: StoredRowInput, request: ReadRequest): Promise<InputBatch> {
  const { schema, segment, dictionaries, only, worked } = stored;
  const reader = new RowColumnReader(store, schema, segment);
  const kept = only && (await rowsWithin(reader, schema, only));
  const rows = kept?.length ?? segment.rows;
  const take = <Values extends CodedColumn["values"] | Uint32Array>({ codes, values }: CodedColumn<Values>) =>
    splitColumn({ codes: kept ? gatherElements(codes, kept) : codes, values }, [rows])[0];

  const readIds = async (name: string): Promise<CodedColumn> => {
    const all = await reader.differentIds(name);
    const { codes, values } = kept ? take(all) : all;
    const state = dictionaries.get(schema.distinct.find(({ column }) => column === name)?.dictionary ?? "");
    const none = pack([], typeOf(schema, name));
    if (!state) return { codes, values: values.length > 0 ? widenIds(values) : none };
    const decode = () => new DictionaryReader(store, state).decode(values);
    return { codes, values: fromKeyBytes(await withPageLimit(request.memoryBytes / 4, decode), packedType(none)) };
  };
  const readColumn = async (name: string): Promise<TableColumn> => {
    if (!holdsColumn(segment, name))
      return { type: UNKNOWN_TYPE, codes: new Uint8Array(rows), values: pack([], UNKNOWN_TYPE) };
    const type = typeOf(schema, name);
    const isDetail = findRowColumn(segment, name, "numbers", "text") >= 0;
    if (!isDetail && !dimensionOf(segment, name)) return { type, ...(await readIds(name)) };
    const column = take(await reader.values(name));
    return { type, ...(isDetail && worked.includes(name) ? withoutRepeats(column) : column) };
  };

  const columns: TableColumn[] = [];
  for (const wanted of rows > 0 ? request.columns : []) {
    columns.push(await asRequested(await readColumn(wanted.name), wanted, request));
  }
  return { rows, columns: columns as TypedColumn[] };
}

export function readStoredSplit(store: Store, { stored, bytes }: StoredSplit, request: ReadRequest): SplitReader {
  const report: SplitReport = { rows: 0, lines: 0, badRows: [], unseen: [], evidence: [], guesses: [] };
  return {
    report,
    async *[Symbol.asyncIterator]() {
      const batch = await readBatch(store, stored, request);
      report.rows = report.lines = batch.rows;
      request.onProgress?.(batch.rows, bytes);
      yield batch;
    },
  };
}
