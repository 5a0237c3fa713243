// The explorer: a folder that any static host can serve.
import { copyFileSync } from "node:fs";
import type { Metafile } from "esbuild";
import { bundleStandalone } from "./standalone.ts";

const SOURCE = "bindings/browser/explorer";

export async function bundleExplorer(outdir: string): Promise<Metafile> {
  const entryPoints = ["main.tsx", "engine.ts", "style.css"].map((file) => `${SOURCE}/${file}`);
  const metafile = await bundleStandalone({ entryPoints, outdir: `${outdir}/explorer`, format: "esm" });
  copyFileSync(`${SOURCE}/index.html`, `${outdir}/explorer/index.html`);
  return metafile;
}
