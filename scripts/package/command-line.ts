// The command line has a bundle of its own, as Node takes longer to load a hundred modules than to answer a query.
// It is one chunk that every command loads, one for those that read input, and small ones for the rest.
import { chmodSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build, type Metafile, type Plugin } from "esbuild";
import { CHOOSE_PARSER } from "./modules.ts";
import { TARGET } from "./standalone.ts";

const MAIN = "bindings/node/cli/main.ts";
/** What a query on a store loads on first use, and what a query on a file or a build does beside that. */
const FOR_STORES = [
  "src/expression/parse/parser.ts",
  "src/sql/index.ts",
  "src/database/snapshot.ts",
  "src/cube/scan/reader.ts",
  "bindings/node/kernel-threads/shared-kernel.ts",
].map((file) => resolve(file));
const FOR_INPUT = [
  "bindings/node/file-source.ts",
  "src/database/ad-hoc/query-source.ts",
  "src/database/load/load.ts",
].map((file) => resolve(file));
/** Every command loads these, and uses a part of them. */
const INLINED = ["commander", "valibot"];

/** esbuild puts files in one chunk if the same entry points reach them. So each lazy module is made to reach whole tiers. */
const TIERS: Plugin = {
  name: "tiers",
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path: resolve(resolveDir, path), namespace: "lazy" } : undefined,
    );
    bundler.onResolve({ filter: /^tier:/ }, ({ path }) => ({ path: path.slice("tier:".length), sideEffects: true }));
    bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => {
      const reached = [resolve(MAIN), ...FOR_STORES, ...(FOR_STORES.includes(path) ? [] : FOR_INPUT)];
      const imports = reached.map((file) => `import ${JSON.stringify(`tier:${file}`)};`);
      return { contents: `${imports.join("")} export * from ${JSON.stringify(path)};`, resolveDir: process.cwd() };
    });
  },
};

export async function bundleCommandLine(outdir: string): Promise<Metafile> {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const imports = [resolve(MAIN), ...FOR_STORES].map((file) => `import ${JSON.stringify(`tier:${file}`)};`);
  const { metafile } = await build({
    stdin: { contents: `#!/usr/bin/env node\n${imports.join("")}`, resolveDir: process.cwd() },
    outdir,
    entryNames: "cli",
    chunkNames: "cli-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: TARGET,
    // Names stay, for stack traces and profiles.
    minifyWhitespace: true,
    minifySyntax: true,
    // Else a lazy module does not reach what the tiers import and it has no use for.
    ignoreAnnotations: true,
    metafile: true,
    external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
    plugins: [CHOOSE_PARSER, TIERS],
    // commander is CommonJS.
    banner: {
      js: 'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);',
    },
  });
  chmodSync(`${outdir}/cli.js`, 0o755);
  return metafile;
}
