// Results as a Parquet file, a row group at a time.
import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import type { ColumnarResult } from "../sql/index.ts";
import { formatValue } from "../values/present.ts";
import type { DataType, Value } from "../values/types.ts";
import {
  convertAll,
  DECIMAL_DIGITS,
  decimalDigits,
  elementOf,
  toBigInt,
  unchanged,
  type ValueConversion,
} from "./typed-values.ts";

/** A row group ends when its values take about this much memory. */
const GROUP_BYTES = 32 * 2 ** 20;
const VALUE_BYTES = 32;

function parquetTypeOf(column: string, name: string, type: DataType): [SchemaElement[], ValueConversion] {
  const element = (fields: Partial<SchemaElement>): SchemaElement[] => [
    { name, repetition_type: "OPTIONAL", ...fields },
  ];
  const text = element({ type: "BYTE_ARRAY", converted_type: "UTF8" });
  switch (type.kind) {
    case "integer":
    case "uint32":
      return [element({ type: "INT64" }), toBigInt];
    case "double":
      return [element({ type: "DOUBLE" }), unchanged];
    case "boolean":
      return [element({ type: "BOOLEAN" }), unchanged];
    case "decimal": {
      const digits = { converted_type: "DECIMAL", precision: DECIMAL_DIGITS, scale: type.scale } as const;
      return [element({ type: "FIXED_LEN_BYTE_ARRAY", type_length: 16, ...digits }), decimalDigits(column, type.scale)];
    }
    case "date":
      return [element({ type: "INT32", converted_type: "DATE" }), unchanged];
    case "timestamp": {
      const isAdjustedToUTC = type.zone !== undefined;
      return [
        element({ type: "INT64", logical_type: { type: "TIMESTAMP", unit: "MICROS", isAdjustedToUTC } }),
        toBigInt,
      ];
    }
    // Parquet's own intervals have no sign and no microseconds.
    case "interval":
      return [text, (value) => formatValue(value, type)];
    case "array":
    case "bitmap": {
      const [items, convert] = parquetTypeOf(column, "element", elementOf(type));
      const list = element({ converted_type: "LIST", num_children: 1 });
      const repeated: SchemaElement = { name: "list", repetition_type: "REPEATED", num_children: 1 };
      return [[...list, repeated, ...items], (value) => convertAll(value as Value[], convert)];
    }
    case "text":
    case "unknown":
      return [text, unchanged];
  }
}

function bytesOf(value: unknown): number {
  if (Array.isArray(value)) return value.reduce((sum, item) => sum + bytesOf(item), VALUE_BYTES);
  return VALUE_BYTES + (typeof value === "string" ? 2 * value.length : 0);
}

export async function* parquetBytes({ columns, batches }: ColumnarResult): AsyncGenerator<Uint8Array> {
  const types = columns.map(({ name, type }) => parquetTypeOf(name, name, type));
  const schema = [{ name: "root", num_children: columns.length }, ...types.flatMap(([elements]) => elements)];
  const writer = new ByteWriter();
  const parquet = new ParquetWriter({ writer, schema, createdBy: "triecube" });
  const takeBytes = (): Uint8Array => {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  };
  let group: unknown[][][] = [];
  let groupBytes = 0;
  const writeGroup = async (): Promise<void> => {
    // The file's footer would keep an index of every page in memory.
    const columnData = columns.map(({ name }, i) => ({
      name,
      data: group.flatMap((batch) => batch[i]),
      offsetIndex: false,
    }));
    [group, groupBytes] = [[], 0];
    await parquet.write({ columnData, rowGroupSize: Math.max(1, columnData[0].data.length) });
  };
  for await (const values of batches) {
    const converted = types.map(([, convert], i) => convertAll(values[i], convert));
    group.push(converted);
    groupBytes += bytesOf(converted);
    if (groupBytes < GROUP_BYTES) continue;
    await writeGroup();
    yield takeBytes();
  }
  await writeGroup();
  await parquet.finish();
  yield takeBytes();
}
