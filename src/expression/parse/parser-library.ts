// The one file that loads libpg-query, so that a bundle can supply its WebAssembly in another way.
import { TriecubeError } from "../../errors.ts";
import { checksumModule } from "../../kernel/generated/checksum.ts";

export type ParserLibrary = typeof import("libpg-query");

let loading: Promise<ParserLibrary> | undefined;

async function load(): Promise<ParserLibrary> {
  try {
    const library = await import("libpg-query");
    await library.loadModule();
    return library;
  } catch (cause) {
    loading = undefined;
    // If WebAssembly is missing or forbidden, starting a kernel says so.
    checksumModule.instantiate();
    const remedy = "Check that the libpg-query package and its libpg-query.wasm can be reached.";
    throw new TriecubeError("RUNTIME", `The SQL parser could not be loaded. ${remedy}`, { cause });
  }
}

/** PostgreSQL's parser, loaded on first use. */
export function parserLibrary(): Promise<ParserLibrary> {
  loading ??= load();
  return loading;
}
