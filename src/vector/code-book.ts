import type { PackedValues } from "../values/coded-column.ts";
import { unpack } from "../values/packed.ts";
import type { ColumnType, DataType, Value } from "../values/types.ts";

/**
 * The values that codes stand for: code `k` is value `k - 1`. It lives outside kernel memory, so it may be cached.
 * Work on its values is remembered by its identity, so use one book for as many batches as you can. Values may
 * repeat or go unused, and those given as an array may be NULL.
 */
export class CodeBook {
  readonly type: DataType;
  readonly size: number;
  /** Absent if the book was made from an array. */
  readonly packed: PackedValues | undefined;
  #values: Value[] | undefined;

  constructor(type: DataType, values: PackedValues | Value[]) {
    this.type = type;
    if (Array.isArray(values)) this.#values = values;
    else this.packed = values;
    this.size = "offsets" in values ? values.offsets.length - 1 : values.length;
  }

  get values(): Value[] {
    this.#values ??= unpack(this.packed as PackedValues, this.type as ColumnType);
    return this.#values;
  }
}
