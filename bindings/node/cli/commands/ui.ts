import type { Command } from "commander";
import { openStore } from "../../open-store.ts";
import { parseCount } from "../options.ts";
import { note, print } from "../output/terminal.ts";
import { requireStore } from "../places.ts";

/** A browser keeps its cubes by origin, so a fixed port finds them again. */
const DEFAULT_PORT = 8743;

async function ui(place: string | undefined, { port }: { port: number }): Promise<void> {
  const { serveExplorer } = await import("../../server/ui.ts");
  const { url } = await serveExplorer(place === undefined ? undefined : await openStore(requireStore(place)), port);
  note("Open this address in a browser. Ctrl-C stops the server.");
  await print(`${url}\n`);
}

export function addUiCommand(program: Command): void {
  program
    .command("ui")
    .description("explore a store, or a file, in a browser")
    .argument("[store]", "the store to serve, read-only")
    .option("--port <n>", "the port on 127.0.0.1; 0 takes a free one", parseCount, DEFAULT_PORT)
    .action(ui);
}
