// The files for script tags and for imports by URL, and the parser that users' bundlers take.
import type { Metafile } from "esbuild";
import { bundleStandalone, EMBEDDED_PARSER } from "./standalone.ts";

const entryPoints = { triecube: "src/index.ts", "triecube-cube": "bindings/browser/cube-bundle.ts" };

export function bundleScripts(outdir: string): Promise<Metafile[]> {
  return Promise.all([
    bundleStandalone({ entryPoints, outdir, entryNames: "[name].min", format: "iife", globalName: "triecube" }),
    bundleStandalone({ entryPoints, outdir, entryNames: "[name].esm", format: "esm" }),
    bundleStandalone({
      entryPoints: { "libpg-query": EMBEDDED_PARSER },
      outdir,
      format: "esm",
      external: ["hyparquet-compressors"],
    }),
  ]);
}
