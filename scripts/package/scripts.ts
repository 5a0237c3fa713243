// The files for script tags and for imports by URL, and the parser that users' bundlers take.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import type { Metafile, Plugin } from "esbuild";
import { build, type OutputOptions } from "rolldown";
import { bundleStandalone, EMBEDDED_PARSER, TARGET } from "./standalone.ts";

const entryPoints = { triecube: "src/index.ts", "triecube-cube": "bindings/browser/cube-bundle.ts" };

const KERNELS = "src/kernel/generated";

/**
 * Wraps each entry in a module that imports the kernels first. Side by side they gzip smaller than spread among code,
 * and those that the entry does not use are still left out.
 */
const kernelsFirst: Plugin = {
  name: "kernels-first",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === "entry-point" ? { path, namespace: "kernels-first" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "kernels-first" }, ({ path }) => {
      const kernels = readdirSync(KERNELS).filter((file) => file.endsWith(".ts"));
      const imports = kernels.map((file, i) => `import * as kernel${i} from "./${KERNELS}/${file}";`);
      return { contents: [...imports, `export * from "./${path}";`].join("\n"), resolveDir: "." };
    });
  },
};

/** Rolldown's minifier inlines constants and needs no helpers for exports, which takes a thirtieth off the gzipped script. */
async function minifyAgain(input: string, output: OutputOptions): Promise<void> {
  await build({
    input,
    transform: { target: TARGET },
    output: { minify: true, generatedCode: { symbols: false }, ...output },
  });
}

export async function bundleScripts(outdir: string): Promise<Metafile[]> {
  const shared = { entryPoints, outdir, plugins: [kernelsFirst] };
  const metafiles = await Promise.all([
    bundleStandalone({
      ...shared,
      entryPoints: { "triecube-cube": entryPoints["triecube-cube"] },
      entryNames: "[name].min",
      format: "iife",
      globalName: "triecube",
    }),
    bundleStandalone({ ...shared, entryNames: "[name].esm", format: "esm" }),
    bundleStandalone({
      entryPoints: { "libpg-query": EMBEDDED_PARSER },
      outdir,
      format: "esm",
      external: ["hyparquet-compressors"],
    }),
  ]);
  const small = resolve(outdir, "triecube.esm.js");
  await minifyAgain(small, { file: `${outdir}/triecube.min.js`, format: "iife", name: "triecube", strict: true });
  await minifyAgain(small, { file: small, format: "esm" });
  return metafiles;
}
