// The other runtimes, the bundlers and the package linters, which the root of the repository does not depend on.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const TOOLS = resolve("test/runtimes/tools");
const NODE_PREFIX = resolve(".cache/node-current");
/** Keeps the tools from looking for updates, reporting use or colouring their output. */
const QUIET = { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1", NO_COLOR: "1" };

export const tool = (name) => `${TOOLS}/node_modules/.bin/${name}`;
export const requireTool = createRequire(`${TOOLS}/`);
export const CURRENT_NODE = process.env.NODE_CURRENT ?? `${NODE_PREFIX}/bin/node`;

/** Runs a program that must succeed, and gives what it printed. */
export function run(program, args, cwd = process.cwd()): Promise<string> {
  // What npm and Vitest tell their children would change how an installer or a bundler behaves.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|NODE_ENV|VITEST)/.test(name));
  const env = { ...Object.fromEntries(inherited), ...QUIET };
  return new Promise((done, fail) =>
    execFile(program, args, { cwd, env, maxBuffer: 2 ** 28 }, (error, stdout) =>
      error ? fail(new Error(`${error.message}\n${stdout}`)) : done(stdout),
    ),
  );
}

export async function installTools() {
  await run("npm", [existsSync(`${TOOLS}/node_modules`) ? "install" : "ci", "--no-audit", "--no-fund"], TOOLS);
}

export async function installCurrentNode() {
  if (existsSync(CURRENT_NODE)) return;
  await run("micromamba", ["create", "-y", "-p", NODE_PREFIX, "-c", "conda-forge", "nodejs"]).catch((cause) => {
    throw new Error("Set NODE_CURRENT to the path of the newest Node, or install micromamba.", { cause });
  });
}
