// The files for script tags and for imports by URL, and the parser that users' bundlers take.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Metafile, Plugin } from "esbuild";
import { minifySync } from "rolldown/utils";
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

/** A second minifier inlines constants and renames by frequency, which takes a fortieth off the gzipped script. */
function minifyAgain(path: string, module: boolean): void {
  const { code, errors } = minifySync(path, readFileSync(path, "utf8"), { module, compress: { target: TARGET } });
  if (errors.length > 0) throw new Error(`${path}: ${errors[0].message}`);
  writeFileSync(path, code);
}

export async function bundleScripts(outdir: string): Promise<Metafile[]> {
  const shared = { entryPoints, outdir, plugins: [kernelsFirst] };
  const metafiles = await Promise.all([
    bundleStandalone({ ...shared, entryNames: "[name].min", format: "iife", globalName: "triecube" }),
    bundleStandalone({ ...shared, entryNames: "[name].esm", format: "esm" }),
    bundleStandalone({
      entryPoints: { "libpg-query": EMBEDDED_PARSER },
      outdir,
      format: "esm",
      external: ["hyparquet-compressors"],
    }),
  ]);
  minifyAgain(`${outdir}/triecube.min.js`, false);
  minifyAgain(`${outdir}/triecube.esm.js`, true);
  return metafiles;
}
