// Stands in for libpg-query wherever its .wasm file cannot be counted on: in bundles, browsers, Deno and Bun.
import { loadModule as loadFrom } from "libpg-query";
import { decodeBase64 } from "../../src/kernel/module.ts";

export { hasSqlDetails, parseSync, scanSync } from "libpg-query";

/** The .wasm file, gzipped, in base64. The package's build defines it. */
declare const PACKED_PARSER: string;

export async function loadModule(): Promise<void> {
  const unpacked = new Blob([decodeBase64(PACKED_PARSER)]).stream().pipeThrough(new DecompressionStream("gzip"));
  await loadFrom({ wasm: await new Response(unpacked).arrayBuffer() });
}
