import { once } from "node:events";
import { triecube } from "./cli.ts";

/** Runs `triecube ui` on a free port. */
export async function startExplorer(...args) {
  const { child } = triecube(["ui", ...args, "--port", "0"]);
  const [line] = await once(child.stdout, "data");
  return { url: line.trim(), stop: () => child.kill() };
}
