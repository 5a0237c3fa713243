import { once } from "node:events";
import type { Command } from "commander";
import { TriecubeError } from "../../../../src/errors.ts";
import type { ServeOptions } from "../../server/options.ts";
import { serve } from "../../server/serve.ts";
import { interruptible } from "../interrupt.ts";
import { collect, memoryOption, parseCount, parseDuration } from "../options.ts";
import { note, print } from "../output/terminal.ts";
import { requireStore } from "../places.ts";
import { readTextFile } from "../text-file.ts";

interface ServeFlags extends ServeOptions {
  tlsCert?: string;
  tlsKey?: string;
  allowOrigin?: string[];
}

async function readCertificate(cert: string | undefined, key: string | undefined): Promise<ServeOptions["tls"]> {
  if (cert !== undefined && key !== undefined) return { cert: await readTextFile(cert), key: await readTextFile(key) };
  if (cert === key) return undefined;
  throw new TriecubeError("INVALID_ARGUMENT", "Give both --tls-cert and --tls-key.");
}

async function serveStore(place: string, { tlsCert, tlsKey, allowOrigin, ...flags }: ServeFlags): Promise<void> {
  const tls = await readCertificate(tlsCert, tlsKey);
  const onError = (error: unknown): void => note(`triecube: ${(error as Error).message}`);
  const server = await serve(requireStore(place), { ...flags, tls, allowOrigins: allowOrigin, onError });
  const { CATALOG_MISSING, hasCatalog } = await import("../../server/catalog/catalog.ts");
  await interruptible(async (signal) => {
    const stopped = once(signal, "abort");
    const lines = [
      `PostgreSQL  postgresql://triecube@${new URL(server.url).hostname}:${server.port}/triecube`,
      `HTTP        ${server.url}`,
      ...(process.env.TRIECUBE_PASSWORD ? [] : [`Password    ${server.password}`]),
    ];
    await print(`${lines.join("\n")}\n`);
    if (!hasCatalog()) note(CATALOG_MISSING);
    await stopped;
    note("Stopping once running queries have finished. Ctrl-C again stops at once.");
    await server.close();
  });
}

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .summary("serve a store over PostgreSQL's protocol and HTTP")
    .description(
      "Serves a store to BI tools and programs. The password is TRIECUBE_PASSWORD, or else a new one that it prints.",
    )
    .argument("<store>")
    .option("--port <n>", "the port for PostgreSQL's protocol; 0 takes a free one (default: 5433)", parseCount)
    .option("--http-port <n>", "the port for HTTP and the explorer (default: 8743)", parseCount)
    .option("--allow-writes", "take rows that are posted over HTTP")
    .option("--history <file>", "append the queries to this file, without their literals, for advise")
    .optionsGroup("Other machines:")
    .option("--host <address>", "where to listen; all but this machine's own need TLS (default: 127.0.0.1)")
    .option("--tls-cert <file>", "the certificate, in PEM")
    .option("--tls-key <file>", "its key")
    .option("--tls-proxy", "say that a proxy in front provides TLS")
    .option("--allow-origin <origin>", "let pages of this origin call the server; may be repeated", collect)
    .optionsGroup("Limits:")
    .addOption(memoryOption())
    .option("--workers <n>", "how many threads answer queries (default: by the cores and the budget)", parseCount)
    .option("--timeout <time>", "how long a query may take, or 0 for any time (default: 1m)", parseDuration)
    .option("--idle-timeout <time>", "when to close a silent connection, or 0 for never (default: 1h)", parseDuration)
    .option("--max-connections <n>", "on each port (default: 500)", parseCount)
    .action(serveStore);
}
