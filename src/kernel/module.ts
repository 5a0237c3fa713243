import { TriecubeError } from "../errors.ts";
import { Kernel, type MemoryExports } from "./kernel.ts";
import { moduleFromText } from "./module-text.ts";

/** An embedded WASM module, compiled on first use. */
export class KernelModule<Exports extends MemoryExports> {
  readonly #text: string;
  #compiled: WebAssembly.Module | undefined;
  #shared: Kernel<Exports> | undefined;
  #recent: WeakRef<Kernel<Exports>> | undefined;

  constructor(text: string) {
    this.#text = text;
  }

  get compiled(): WebAssembly.Module {
    this.#compiled ??= compile(this.#text);
    return this.#compiled;
  }

  /** The instance for short work that leaves nothing behind. */
  get shared(): Kernel<Exports> {
    this.#shared ??= this.instantiate();
    return this.#shared;
  }

  /** An instance for large scratch. WASM memory never shrinks, so it is reused only until the collector frees it. */
  get recent(): Kernel<Exports> {
    const kernel = this.#recent?.deref() ?? this.instantiate();
    this.#recent = new WeakRef(kernel);
    return kernel;
  }

  /** Leaves an instance to the collector once its present users are done, so that `recent` gives another. */
  retire(kernel: Kernel<Exports>): void {
    if (this.#recent?.deref() === kernel) this.#recent = undefined;
  }

  /** A new instance, for state or large scratch that should go away with its owner. */
  instantiate(): Kernel<Exports> {
    return new Kernel(this.compiled);
  }
}

function compile(text: string): WebAssembly.Module {
  const bytes = moduleFromText(text);
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    const remedy = globalThis.WebAssembly?.validate(bytes)
      ? "This page's content security policy forbids WebAssembly. Add 'wasm-unsafe-eval' to its script-src."
      : "This runtime has no WebAssembly SIMD. Use Node 20, Deno 2, Chrome 115, Firefox 119, Safari 16.4 or later.";
    throw new TriecubeError("RUNTIME", `triecube cannot start. ${remedy}`, { cause });
  }
}
