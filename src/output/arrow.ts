// Results in Arrow's IPC formats.
import * as arrow from "@uwdata/flechette";
import type { ColumnarResult } from "../sql/index.ts";
import type { DataType, Interval, Value } from "../values/types.ts";
import { type ArrowBlock, FILE_HEAD, fileTail } from "./arrow-footer.ts";
import {
  convertAll,
  DECIMAL_DIGITS,
  decimalDigits,
  elementOf,
  toBigInt,
  unchanged,
  type ValueConversion,
} from "./typed-values.ts";

const MS_PER_DAY = 86_400_000;
/** A marker and a length start every message. With a length of 0 they end a stream. */
const PREFIX_BYTES = 8;

function arrowTypeOf(column: string, type: DataType): [arrow.DataType, ValueConversion] {
  switch (type.kind) {
    case "integer":
    case "uint32":
      return [arrow.int64(), unchanged];
    case "double":
      return [arrow.float64(), unchanged];
    case "boolean":
      return [arrow.bool(), unchanged];
    case "decimal":
      return [arrow.decimal128(DECIMAL_DIGITS, type.scale), decimalDigits(column, type.scale)];
    case "date":
      return [arrow.dateDay(), (days) => (days as number) * MS_PER_DAY];
    case "timestamp":
      return [arrow.timestamp(arrow.TimeUnit.MICROSECOND, type.zone), toBigInt];
    case "interval": {
      const toParts = (value: Value): unknown => {
        const { months, days, microseconds } = value as Interval;
        return [months, days, BigInt(microseconds) * 1000n];
      };
      return [arrow.interval(arrow.IntervalUnit.MONTH_DAY_NANO), toParts];
    }
    case "array":
    case "bitmap": {
      const [element, convert] = arrowTypeOf(column, elementOf(type));
      return [arrow.list(element), (items) => convertAll(items as Value[], convert)];
    }
    case "text":
    case "unknown":
      return [arrow.utf8(), unchanged];
  }
}

/** The bytes of the first message's prefix and metadata. */
const headLength = (bytes: Uint8Array): number =>
  PREFIX_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getInt32(4, true);

/** The stream format, or the file format, which wraps a stream in a head and an index of its batches. */
export async function* arrowBytes({ columns, batches }: ColumnarResult, asFile: boolean): AsyncGenerator<Uint8Array> {
  const types = columns.map(({ name, type }) => arrowTypeOf(name, type));
  // The library writes whole streams, so each batch is cut out of a stream of its own.
  const streamOf = (values: Value[][]): Uint8Array => {
    const arrays = types.map(([type, convert], i): [string, arrow.Column<unknown>] => [
      columns[i].name,
      arrow.columnFromArray(convert === unchanged ? values[i] : convertAll(values[i], convert), type),
    ]);
    return arrow.tableToIPC(arrow.tableFromColumns(arrays), { format: "stream" }) as Uint8Array;
  };
  const empty = streamOf(columns.map(() => []));
  const schema = empty.subarray(0, -PREFIX_BYTES);
  const head = asFile ? [FILE_HEAD, schema] : [schema];
  const blocks: ArrowBlock[] = [];
  let offset = FILE_HEAD.length + schema.length;
  for await (const values of batches) {
    if (values[0].length === 0) continue;
    const message = streamOf(values).subarray(schema.length, -PREFIX_BYTES);
    if (asFile) blocks.push({ offset, headLength: headLength(message), length: message.length });
    offset += message.length;
    yield* [...head.splice(0), message];
  }
  yield* [...head, empty.subarray(-PREFIX_BYTES)];
  if (asFile) yield fileTail(schema.subarray(PREFIX_BYTES), blocks);
}
