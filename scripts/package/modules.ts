// The ES modules behind the package's exports and its threads. They share chunks, and import their dependencies.
import { mkdirSync, writeFileSync } from "node:fs";
import { build, type Plugin } from "esbuild";
import { TARGET } from "./standalone.ts";

/** The sources of what users import, by the name of the built file. */
export const EXPORTS = {
  index: "src/index.ts",
  cube: "src/database/index.ts",
  s3: "src/store/s3.ts",
  node: "bindings/node/index.ts",
  browser: "bindings/browser/index.ts",
};

const PROGRAMS = {
  "triecube-worker": "bindings/node/worker.ts",
  "triecube-kernel-thread": "bindings/node/kernel-threads/thread.ts",
  "triecube-query-thread": "bindings/node/server/threads/query-thread.ts",
  "triecube-catalog-thread": "bindings/node/server/catalog/catalog-thread.ts",
  spark: "bindings/spark/main.ts",
};

/** An entry point shares no chunk with code that it does not use, so bundlers can take Bitmap alone. */
const KEPT_APART = { bitmap: "src/bitmap/bitmap.ts" };

/** esbuild imports every chunk that an entry point can reach, for its side effects. Ours have none, and Node pays for each import. */
const BARE_IMPORT = /^import "\.\/chunk-\w+\.js";\n/gm;

/** `imports` in package.json gives Node the installed parser, and everything else the embedded one. */
export const CHOOSE_PARSER: Plugin = {
  name: "choose-parser",
  setup: (bundler) => bundler.onResolve({ filter: /^libpg-query$/ }, () => ({ path: "#libpg-query", external: true })),
};

export async function bundleModules(outdir: string): Promise<void> {
  const { outputFiles } = await build({
    entryPoints: { ...EXPORTS, ...PROGRAMS, ...KEPT_APART },
    outdir,
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "neutral",
    target: TARGET,
    packages: "external",
    plugins: [CHOOSE_PARSER],
  });
  mkdirSync(outdir, { recursive: true });
  for (const { path, text } of outputFiles) writeFileSync(path, text.replace(BARE_IMPORT, ""));
  for (const name of Object.keys(EXPORTS)) {
    writeFileSync(`${outdir}/${name}.cjs`, `module.exports = require("./${name}.js");\n`);
  }
}
