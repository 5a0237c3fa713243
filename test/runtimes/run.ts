// Packs the package, installs it in a project outside the repository, and runs the runtimes suite on that.
// Arguments go to Vitest.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installInto } from "./app.ts";
import { installCurrentNode, installTools, run } from "./tools.ts";

const app = mkdtempSync(join(tmpdir(), "triecube-app-"));
try {
  const [packed] = await Promise.all([
    run("npm", ["pack", "--json", "--pack-destination", app]),
    installTools(),
    installCurrentNode(),
  ]);
  await installInto(app, `./${JSON.parse(packed)[0].filename}`);
  cpSync("test/runtimes/conformance", `${app}/conformance`, { recursive: true });
  cpSync("examples", `${app}/examples`, { recursive: true, filter: (path) => !path.endsWith("store") });
  symlinkSync("node_modules/triecube/dist", `${app}/dist`);

  const args = ["vitest", "run", "--project", "runtimes", ...process.argv.slice(2)];
  process.exitCode = spawnSync("npx", args, { stdio: "inherit", env: { ...process.env, TRIECUBE_APP: app } }).status;
} finally {
  rmSync(app, { recursive: true, force: true });
}
