// The files for script tags and for imports by URL, and the parser that users' bundlers take.
import { readdirSync } from "node:fs";
import type { Metafile, Plugin } from "esbuild";
import { bundleStandalone, EMBEDDED_PARSER } from "./standalone.ts";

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

export function bundleScripts(outdir: string): Promise<Metafile[]> {
  const shared = { entryPoints, outdir, plugins: [kernelsFirst] };
  return Promise.all([
    bundleStandalone({ ...shared, entryNames: "[name].min", format: "iife", globalName: "triecube" }),
    bundleStandalone({ ...shared, entryNames: "[name].esm", format: "esm" }),
    bundleStandalone({
      entryPoints: { "libpg-query": EMBEDDED_PARSER },
      outdir,
      format: "esm",
      external: ["hyparquet-compressors"],
    }),
  ]);
}
