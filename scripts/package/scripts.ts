// The files for script tags and for imports by URL, and the parser that users' bundlers take.
import { readdirSync } from "node:fs";
import type { Metafile } from "esbuild";
import { bundleStandalone, EMBEDDED_PARSER } from "./standalone.ts";

const entryPoints = { triecube: "src/index.ts", "triecube-cube": "bindings/browser/cube-bundle.ts" };

const KERNELS = "src/kernel/generated";

export function bundleScripts(outdir: string): Promise<Metafile[]> {
  // Injected files come first, if they are used at all. Kernels gzip 3 KB smaller side by side than spread among code.
  const inject = readdirSync(KERNELS)
    .filter((file) => file.endsWith(".ts"))
    .map((file) => `${KERNELS}/${file}`);
  const shared = { entryPoints, outdir, inject };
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
