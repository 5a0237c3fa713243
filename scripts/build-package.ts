// Builds dist/, or the folder that is named. Only a package needs declarations, so they wait for --types.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { bundleCommandLine } from "./package/command-line.ts";
import { writeDeclarations } from "./package/declarations.ts";
import { bundleExplorer } from "./package/explorer.ts";
import { licenseNotices } from "./package/licenses.ts";
import { MODEL_JSON_SCHEMA } from "./package/model-json-schema.ts";
import { bundleModules } from "./package/modules.ts";
import { bundleScripts } from "./package/scripts.ts";

const { values, positionals } = parseArgs({ options: { types: { type: "boolean" } }, allowPositionals: true });
const [target = "dist"] = positionals;
// The finished folder is swapped in, so that a failed or running build leaves the old one whole.
const work = `.cache/package-${process.pid}`;
const outdir = `${work}/new`;

try {
  await bundleModules(outdir);
  if (values.types) await writeDeclarations(outdir);
  const scripts = [...(await bundleScripts(outdir)), await bundleCommandLine(outdir)];
  writeFileSync(`${outdir}/THIRD-PARTY-LICENSES.txt`, licenseNotices([...scripts, await bundleExplorer(outdir)]));
  writeFileSync(`${outdir}/model.schema.json`, JSON.stringify(MODEL_JSON_SCHEMA, null, 2));

  mkdirSync(dirname(target), { recursive: true });
  if (existsSync(target)) renameSync(target, `${work}/old`);
  renameSync(outdir, target);
} finally {
  rmSync(work, { recursive: true, force: true });
}
