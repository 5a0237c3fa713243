import { taskCopy } from "../../kernel/arena.ts";
import type { CubeExports } from "../../kernel/generated/cube.ts";
import { type Kernel, Scope } from "../../kernel/kernel.ts";
import type { Codes } from "../../values/coded-column.ts";

/** Integers of `width` bytes in kernel memory. Width 0 is a column of zeros. */
export interface Packed {
  pointer: number;
  width: number;
}

export const ZEROS: Packed = { pointer: 0, width: 0 };

/** The cube kernels, with blocks of their memory that are released together. */
export class CellScope extends Scope {
  readonly kernel: Kernel<CubeExports>;
  readonly wasm: CubeExports;

  constructor(kernel: Kernel<CubeExports>) {
    super(kernel);
    this.kernel = kernel;
    this.wasm = kernel.exports;
  }

  /** Runs synchronous `task` with scratch that is released when it ends. */
  briefly<Result>(task: (scratch: CellScope) => Result): Result {
    const scratch = new CellScope(this.kernel);
    try {
      return task(scratch);
    } finally {
      scratch.close();
    }
  }

  putCodes(codes: Codes): Packed {
    return { pointer: this.put(codes), width: codes.BYTES_PER_ELEMENT };
  }

  /** A coded column's values, placed so that each is at its code. NULL's place holds zero. */
  putTable(values: Uint32Array | BigInt64Array | Float64Array): number {
    const table = this.allocate(values.BYTES_PER_ELEMENT + values.byteLength);
    this.kernel.u8(table, values.BYTES_PER_ELEMENT).fill(0);
    this.kernel.write(table + values.BYTES_PER_ELEMENT, values);
    return table;
  }

  /** A column of `count` zeros that kernels may write to. */
  zeros(count: number, width: number): Packed {
    return { pointer: this.allocateZeroed(count * width), width };
  }

  /** A byte of 1 for each of `count` cells. */
  ones(count: number): Packed {
    const pointer = this.allocate(count);
    this.kernel.u8(pointer, count).fill(1);
    return { pointer, width: 1 };
  }

  /** A column's values at some cells: the address of their numbers, or 0 for all in order. */
  take(column: Packed, { cells, count }: { cells: number; count: number }): Packed {
    if (!cells) return column;
    const pointer = this.allocate(count * column.width);
    this.wasm.lookUp(cells, 4, count, column.pointer, column.width, pointer);
    return { pointer, width: column.width };
  }

  /** `table[code]` for each of `count` codes. */
  lookUp(codes: Packed, count: number, table: Codes | BigInt64Array): Packed {
    const width = table.BYTES_PER_ELEMENT;
    const pointer = this.allocate(count * width);
    this.briefly((scratch) => this.wasm.lookUp(codes.pointer, codes.width, count, scratch.put(table), width, pointer));
    return { pointer, width };
  }

  /** Copies a column out of kernel memory, cut down to `width` bytes a value. */
  takeBytes(column: Packed, count: number, width: number): Uint8Array {
    return this.briefly((scratch) => {
      const out = scratch.allocate(count * width);
      this.wasm.narrowValues(column.pointer, column.width, count, out, width);
      return taskCopy(this.kernel.u8(out, count * width));
    });
  }
}

/** `first`, `first + 1`, and so on. */
export function sequence(count: number, first = 0): Uint32Array {
  const numbers = new Uint32Array(count);
  for (let i = 0; i < count; i++) numbers[i] = first + i;
  return numbers;
}

/** The bytes that it takes to hold numbers up to `largest`. */
export function widthFor(largest: number): number {
  return Math.ceil((32 - Math.clz32(largest)) / 8);
}
