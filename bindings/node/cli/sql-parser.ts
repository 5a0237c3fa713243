import { setFlagsFromString } from "node:v8";

/** V8's own value, in bytes of code run before a function is optimised. */
const USUAL_BUDGET = 1_800_000;

/**
 * Loads the SQL parser for a process that parses little. One short query makes V8 optimise the parser's two largest
 * functions, which takes longer than all else, and the process cannot exit until it has. An instance keeps the budget
 * that it was made with, so our kernels are optimised as soon as ever.
 */
export async function loadParserForOneQuery(): Promise<void> {
  const { loadParser } = await import("../../../src/expression/parse/parser.ts");
  // Bun has no V8.
  if (process.versions.bun) return loadParser();
  setFlagsFromString(`--wasm-tiering-budget=${2 ** 30}`);
  await loadParser();
  setFlagsFromString(`--wasm-tiering-budget=${USUAL_BUDGET}`);
}
