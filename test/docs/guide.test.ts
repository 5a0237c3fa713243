import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import pg from "pg";
import { expect, test } from "vitest";
import { CLI } from "../support/cli.ts";
import { temporaryFolder } from "../support/stores.ts";
import { GUIDE } from "./pages.ts";

/** Each block of commands, and the output that the page shows straight after it. */
const STEPS = [...readFileSync(GUIDE, "utf8").matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?/gms)];

/** Starts the guide's server on free ports, and asks it what the guide asks through psql. */
async function askServer(command, psql, options) {
  const server = spawn("bash", ["-c", `exec env ${command.trim()} --port 0 --http-port 0`], options);
  try {
    const [address] = await once(createInterface(server.stdout), "line");
    const [port, password] = [Number(/:(\d+)\//.exec(address)[1]), /PASSWORD=(\S+)/.exec(command)[1]];
    const client = new pg.Client({ host: "127.0.0.1", port, user: "me", password });
    await client.connect();
    return (await client.query(/-c "(.*)"/.exec(psql)[1]).finally(() => client.end())).rows;
  } finally {
    server.kill();
    await once(server, "exit");
  }
}

test("the guide's commands, run in order, print what it shows", async () => {
  const cwd = temporaryFolder();
  mkdirSync(join(cwd, "bin"));
  symlinkSync(CLI, join(cwd, "bin/triecube"));
  const options = { cwd, env: { ...process.env, PATH: `${cwd}/bin:${process.env.PATH}` } };
  for (const [i, [, commands, shown]] of STEPS.entries()) {
    if (commands.includes("triecube serve")) {
      expect(await askServer(commands, STEPS[i + 1][1], options)).toEqual([{ count: "3" }]);
    } else if (!commands.startsWith("psql")) {
      const output = execFileSync("bash", ["-eo", "pipefail", "-c", commands], { ...options, stdio: "pipe" });
      if (shown) expect(output.toString().slice(-shown.length)).toBe(shown);
    }
  }
});
