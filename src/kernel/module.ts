import { TriecubeError } from "../errors.ts";
import { Kernel, type MemoryExports } from "./kernel.ts";

/** An embedded WASM module, compiled on first use. */
export class KernelModule<Exports extends MemoryExports> {
  readonly #base64: string;
  #compiled: WebAssembly.Module | undefined;
  #shared: Kernel<Exports> | undefined;
  #recent: WeakRef<Kernel<Exports>> | undefined;

  constructor(base64: string) {
    this.#base64 = base64;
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

  /** A new instance, for state or large scratch that should go away with its owner. */
  instantiate(): Kernel<Exports> {
    this.#compiled ??= compile(this.#base64);
    return new Kernel(this.#compiled);
  }
}

export function decodeBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function compile(base64: string): WebAssembly.Module {
  const bytes = decodeBase64(base64);
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    const remedy = globalThis.WebAssembly?.validate(bytes)
      ? "This page's content security policy forbids WebAssembly. Add 'wasm-unsafe-eval' to its script-src."
      : "This runtime has no WebAssembly SIMD. Use Node 20, Deno 2, Chrome 115, Firefox 119, Safari 16.4 or later.";
    throw new TriecubeError("RUNTIME", `triecube cannot start. ${remedy}`, { cause });
  }
}
