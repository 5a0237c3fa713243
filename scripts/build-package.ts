// Bundles the entry points into dist/.
import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { MODEL_JSON_SCHEMA } from "./model-json-schema.ts";

const ENTRY_POINTS = {
  index: "src/index.ts",
  cube: "src/database/index.ts",
  s3: "src/store/s3.ts",
  node: "bindings/node/index.ts",
  browser: "bindings/browser/index.ts",
  cli: "bindings/node/cli/main.ts",
  worker: "bindings/node/worker.ts",
};

const outdir = process.argv[2] ?? "dist";
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ENTRY_POINTS,
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "neutral",
  target: "es2023",
  packages: "external",
});
writeFileSync(`${outdir}/model.schema.json`, JSON.stringify(MODEL_JSON_SCHEMA, null, 2));
