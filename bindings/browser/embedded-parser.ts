// Stands in for libpg-query wherever its .wasm file cannot be counted on: in bundles, browsers, Deno and Bun.
import { fromBase64 } from "@exodus/bytes/base64.js";
import { decompressBrotli } from "hyparquet-compressors";
import { loadModule as loadFrom } from "libpg-query";

export { hasSqlDetails, parseSync, scanSync } from "libpg-query";

/** The .wasm file in Brotli, which is a quarter smaller than gzip, and in base64. The package's build defines both. */
declare const PARSER_BROTLI: string;
declare const PARSER_BYTES: number;

export async function loadModule(): Promise<void> {
  await loadFrom({ wasm: decompressBrotli(fromBase64(PARSER_BROTLI), PARSER_BYTES) });
}
