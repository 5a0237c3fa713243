// Runs the benchmarks that are named, or all, each in its own process. They are bundled first, as the package is.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus, totalmem, type } from "node:os";
import { build } from "esbuild";

const DOCUMENT = "docs/benchmarks.md";
/** Inside bench/, so that the peers installed there are found. */
const BUNDLES = "bench/.cache";

const all = readdirSync("bench")
  .filter((file) => file.endsWith(".ts") && file !== "run.ts" && file !== "harness.ts")
  .map((file) => file.slice(0, -3));
const named = process.argv.slice(2);

const machine = `${cpus().length} cores of ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB, ${type()}`;
const document = readFileSync(DOCUMENT, "utf8");
writeFileSync(DOCUMENT, document.replace(/^Machine: .*$/m, `Machine: ${machine}, Node ${process.versions.node}.`));

for (const topic of named.length ? named : all) {
  const outfile = `${BUNDLES}/${topic}.mjs`;
  await build({
    entryPoints: [`bench/${topic}.ts`],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  if (spawnSync(process.execPath, ["--expose-gc", outfile], { stdio: "inherit" }).status !== 0) {
    console.error(`The ${topic} benchmark failed.`);
    process.exitCode = 1;
  }
}
