// Bundles that hold everything they need, SQL's parser included.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";

export const TARGET = "es2023";
export const EMBEDDED_PARSER = resolve("bindings/browser/embedded-parser.ts");
/** libpg-query starts to fetch its .wasm file as soon as it is imported. */
const EAGER_LOAD = "\ninstantiate();\n";

const wasm = readFileSync(createRequire(import.meta.url).resolve("libpg-query/wasm/libpg-query.wasm"));
const packed = brotliCompressSync(wasm, { params: { [constants.BROTLI_PARAM_QUALITY]: 10 } });
const CONSTANTS = {
  PARSER_BROTLI: JSON.stringify(packed.toString("base64")),
  PARSER_BYTES: String(wasm.length),
  __dirname: "undefined",
  __filename: "undefined",
};

const embedParser: Plugin = {
  name: "embed-parser",
  setup(bundler) {
    bundler.onResolve({ filter: /^libpg-query$/ }, ({ importer }) =>
      importer === EMBEDDED_PARSER ? undefined : { path: EMBEDDED_PARSER },
    );
    bundler.onLoad({ filter: /libpg-query.wasm.index\.js$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!source.includes(EAGER_LOAD)) throw new Error(`${path} has changed. Check how it loads its .wasm file.`);
      return { contents: source.replace(EAGER_LOAD, "\n") };
    });
    // Without `__dirname` the parser never takes its Node branch, but users' bundlers would follow the imports in it.
    bundler.onResolve({ filter: /^node:/ }, ({ path, importer }) =>
      importer.endsWith("libpg-query.js") ? { path, namespace: "unused" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  },
};

/** Bundles for a page or a Worker, minified. The result lists what went in, for the licence notices. */
export async function bundleStandalone(options: BuildOptions): Promise<Metafile> {
  const { metafile } = await build({
    bundle: true,
    minify: true,
    target: TARGET,
    ...options,
    metafile: true,
    define: { ...CONSTANTS, ...options.define },
    plugins: [embedParser, ...(options.plugins ?? [])],
  });
  return metafile;
}
