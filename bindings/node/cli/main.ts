#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { TriecubeError } from "../../../src/errors.ts";
import { addAnalysisCommands } from "./commands/analyses.ts";
import { addBuildCommands } from "./commands/build.ts";
import { addDictCommands } from "./commands/dict.ts";
import { addInfoCommand } from "./commands/info.ts";
import { addQueryCommands } from "./commands/query.ts";
import { addUpkeepCommands } from "./commands/upkeep.ts";
import { note } from "./output/terminal.ts";

/** As a shell reports a process that Ctrl-C ended. */
const INTERRUPTED = 130;

const EXAMPLES = `
Examples:
  triecube query events.csv "select dt, count(distinct user_id) from events group by 1 order by 1"
  triecube build ./store events.csv --distinct user_id,device_id
  triecube query ./store "select country, count(distinct user_id) from events group by 1"

A <store> is a folder, an s3:// URL or, to read, an http(s):// URL.`;

function fail(error: unknown): never {
  const text = error instanceof Error ? error.message : String(error);
  note(`triecube: ${process.env.TRIECUBE_DEBUG && error instanceof Error ? error.stack : text}`);
  process.exit(error instanceof TriecubeError && error.code === "ABORTED" ? INTERRUPTED : 1);
}

// A reader that has seen enough, as `head` has, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => (error.code === "EPIPE" ? process.exit() : fail(error)));
process.on("uncaughtException", fail);

const program = new Command("triecube")
  .description("Exact distinct counts that roll up.")
  .version(manifest.version)
  .showHelpAfterError("Add --help for usage.")
  .addHelpText("after", EXAMPLES);

addQueryCommands(program);
addAnalysisCommands(program);
addBuildCommands(program);
addInfoCommand(program);
addUpkeepCommands(program);
addDictCommands(program);

await program.parseAsync().catch(fail);
