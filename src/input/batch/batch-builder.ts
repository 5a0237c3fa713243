import { taskCopy } from "../../kernel/arena.ts";
import { type InputExports, inputModule } from "../../kernel/generated/input.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { firstIndex, type Utf8Column } from "../../kernel/utf8-column.ts";
import type { Codes } from "../../values/coded-column.ts";
import type { RawColumn } from "./split.ts";

export type InputKernel = Kernel<InputExports>;

/** What a typed format said that a column's values are, as in assembly/input/origins.ts. CSV says nothing. */
export const Origin = { String: 1, Scalar: 2, Float: 4, HugeDouble: 8, HugeSingle: 16, Written: 32 } as const;

export interface RawBatch {
  rows: number;
  columns: (RawColumn & { origins: number })[];
  lineOf(row: number): number;
}

/** The last reader's instance, whose pages are resident. The collector may take it between builds. */
let idle: WeakRef<InputKernel> | undefined;

/** Whoever holds this between two splits keeps the instance from the collector. */
export const idleReaderKernel = (): object | undefined => idle?.deref();

/** A copy of `rows` codes that are `1 << shift` bytes wide. */
export function copyCodes(kernel: InputKernel, address: number, shift: number, rows: number): Codes {
  return taskCopy(
    shift === 0 ? kernel.u8(address, rows) : shift === 1 ? kernel.u16(address, rows) : kernel.u32(address, rows),
  );
}

/** A view of the strings of an interner. */
export function internedStrings(kernel: InputKernel, interner: number): Utf8Column {
  const [count, bytes, address] = kernel.u32(interner >>> 0, 3);
  const offsets = kernel.u32(address, count + 1);
  return { bytes: kernel.u8(bytes, offsets[count]), offsets };
}

/** Collects rows in WASM memory, one batch after another. */
export class BatchBuilder {
  readonly kernel: InputKernel;
  readonly width: number;
  /** Blocks that are of use until the batch is taken, by column. */
  readonly #cached = new Map<number, { key: unknown; blocks: number[] }>();
  readonly #relisted: readonly number[];
  #address: number;

  /** A builder for some passing work may use another's `kernel`. The `relisted` columns may list a value twice. */
  constructor(width: number, kernel?: InputKernel, relisted: readonly number[] = []) {
    this.kernel = kernel ?? idle?.deref() ?? inputModule.instantiate();
    if (!kernel) idle = undefined;
    this.width = width;
    this.#relisted = relisted;
    this.#address = this.#newBatch();
  }

  #newBatch(): number {
    const address = this.kernel.exports.createBatch(this.width) >>> 0;
    for (const index of this.#relisted) this.kernel.exports.allowRelisting(address, index);
    return address;
  }

  /** Of the current batch. */
  get address(): number {
    return this.#address;
  }

  get rows(): number {
    return this.kernel.u32(this.#address, 1)[0];
  }

  get footprint(): number {
    return this.kernel.exports.batchFootprint(this.#address);
  }

  column(index: number): number {
    return this.kernel.exports.batchColumn(this.#address, index) >>> 0;
  }

  addOrigins(index: number, origins: number): void {
    this.kernel.u32(this.column(index), 3)[2] |= origins;
  }

  /** Counts rows with consecutive numbers, whose values are added to each column. */
  countRows(firstLine: number, count: number): void {
    if (count) this.kernel.exports.countRows(this.#address, firstLine, count);
  }

  /** The blocks that `create` made for this column and key. They last until the key changes or the batch ends. */
  cached(index: number, key: unknown, create: () => number[]): number[] {
    let entry = this.#cached.get(index);
    if (!entry || entry.key !== key) {
      for (const block of entry?.blocks ?? []) this.kernel.release(block);
      entry = { key, blocks: create() };
      this.#cached.set(index, entry);
    }
    return entry.blocks;
  }

  /** Copies the batch out, and starts the next. */
  take(): RawBatch {
    const { kernel } = this;
    const [rows, jumpsAddress, jumpCount] = kernel.u32(this.#address, 3);
    const jumps = kernel.f64(jumpsAddress, jumpCount * 2).slice();
    const columns = Array.from({ length: this.width }, (_, index) => {
      const [codes, shift, origins, interner] = kernel.u32(this.column(index), 4);
      const { bytes, offsets } = internedStrings(kernel, interner);
      const values = { bytes: taskCopy(bytes), offsets: taskCopy(offsets) };
      return { codes: copyCodes(kernel, codes, shift, rows), values, origins };
    });
    this.release();
    this.#address = this.#newBatch();
    const lineOf = (row: number) => {
      const jump = 2 * (firstIndex(jumpCount, (index) => jumps[2 * index] > row) - 1);
      return jumps[jump + 1] + row - jumps[jump];
    };
    return { rows, columns, lineOf };
  }

  /** Leaves the instance to the next reader. After a failure it is better left to the collector. */
  recycle(): void {
    this.release();
    idle = new WeakRef(this.kernel);
  }

  /** Frees the current batch. */
  release(): void {
    for (const { blocks } of this.#cached.values()) for (const block of blocks) this.kernel.release(block);
    this.#cached.clear();
    this.kernel.exports.destroyBatch(this.#address);
  }
}
