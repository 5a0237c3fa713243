import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** The `bin` folder of a Python environment with these pinned packages. It is made once, and kept outside the clone. */
export function pythonEnvironment(...packages) {
  const folder = join(homedir(), ".cache/triecube/python", packages.join("-").replace(/[^\w.]+/g, "-"));
  if (!existsSync(`${folder}/ready`)) {
    execFileSync("python3", ["-m", "venv", "--clear", folder], { stdio: "inherit" });
    execFileSync(`${folder}/bin/python`, ["-m", "pip", "install", "--quiet", ...packages], { stdio: "inherit" });
    writeFileSync(`${folder}/ready`, "");
  }
  return `${folder}/bin`;
}
