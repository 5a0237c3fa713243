import { TriecubeError } from "../errors.ts";
import type { KernelThreads } from "./tasks.ts";

/** What every WASM module exports. Addresses above 2 GiB come back negative: read them with `>>> 0`. */
export interface MemoryExports {
  memory: WebAssembly.Memory;
  allocate(bytes: number): number;
  allocateZeroed(bytes: number): number;
  release(pointer: number): void;
}

function outOfMemory(bytes: number): never {
  throw new TriecubeError(
    "LIMIT",
    `WebAssembly memory has no room for ${Math.ceil(bytes / 2 ** 20)} MB more. Work on less data at a time.`,
  );
}

/** One instance of a WASM module, with its own memory, which the garbage collector frees with it. */
export class Kernel<Exports extends MemoryExports> {
  readonly exports: Exports;
  /** Set if other threads share the memory. */
  declare readonly threads?: KernelThreads;
  #bytes: Uint8Array<ArrayBuffer>;

  constructor(module: WebAssembly.Module, env: WebAssembly.ModuleImports = {}) {
    this.exports = new WebAssembly.Instance(module, { memory: { outOfMemory }, env }).exports as unknown as Exports;
    this.#bytes = new Uint8Array(this.exports.memory.buffer);
  }

  /** All of memory. Like every view of it, it goes stale at the next call that may allocate. */
  get bytes(): Uint8Array<ArrayBuffer> {
    if (this.#bytes.length === 0) this.#bytes = new Uint8Array(this.exports.memory.buffer);
    return this.#bytes;
  }

  allocate(bytes: number): number {
    return bytes < 2 ** 32 ? this.exports.allocate(bytes) >>> 0 : outOfMemory(bytes);
  }

  allocateZeroed(bytes: number): number {
    return bytes < 2 ** 32 ? this.exports.allocateZeroed(bytes) >>> 0 : outOfMemory(bytes);
  }

  release(pointer: number): void {
    this.exports.release(pointer);
  }

  /** Copies `data` to an address. */
  write(pointer: number, data: ArrayBufferView): void {
    this.bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), pointer);
  }

  /** Copies `data` into a new block. */
  put(data: ArrayBufferView): number {
    const pointer = this.allocate(data.byteLength);
    this.write(pointer, data);
    return pointer;
  }

  u8(pointer: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.bytes.buffer, pointer, length);
  }

  u16(pointer: number, length: number): Uint16Array<ArrayBuffer> {
    return new Uint16Array(this.bytes.buffer, pointer, length);
  }

  u32(pointer: number, length: number): Uint32Array<ArrayBuffer> {
    return new Uint32Array(this.bytes.buffer, pointer, length);
  }

  i64(pointer: number, length: number): BigInt64Array<ArrayBuffer> {
    return new BigInt64Array(this.bytes.buffer, pointer, length);
  }

  f64(pointer: number, length: number): Float64Array<ArrayBuffer> {
    return new Float64Array(this.bytes.buffer, pointer, length);
  }

  /** Runs synchronous `work`, then releases the blocks that it took from its scope, also when it throws. */
  scoped<Result>(work: (scope: Scope) => Result): Result {
    const scope = new Scope(this);
    try {
      return work(scope);
    } finally {
      scope.close();
    }
  }
}

/** Blocks of one kernel that are released together. */
export class Scope {
  readonly #kernel: Kernel<MemoryExports>;
  readonly #blocks: number[] = [];

  constructor(kernel: Kernel<MemoryExports>) {
    this.#kernel = kernel;
  }

  /** Takes over a block that was allocated elsewhere, as by a kernel function. */
  own(pointer: number): number {
    this.#blocks.push(pointer);
    return pointer >>> 0;
  }

  allocate(bytes: number): number {
    return this.own(this.#kernel.allocate(bytes));
  }

  allocateZeroed(bytes: number): number {
    return this.own(this.#kernel.allocateZeroed(bytes));
  }

  put(data: ArrayBufferView): number {
    return this.own(this.#kernel.put(data));
  }

  close(): void {
    for (const pointer of this.#blocks.splice(0).reverse()) this.#kernel.release(pointer);
  }
}
