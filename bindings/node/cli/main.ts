import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { addAnalysisCommands } from "./commands/analyses.ts";
import { addBuildCommands } from "./commands/build.ts";
import { addDictCommands } from "./commands/dict.ts";
import { addEraseCommand } from "./commands/erase.ts";
import { addInfoCommand } from "./commands/info.ts";
import { addPlanCommands } from "./commands/plan.ts";
import { addQueryCommands } from "./commands/query.ts";
import { addRebuildCommand } from "./commands/rebuild.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addStreamCommand } from "./commands/stream.ts";
import { addUiCommand } from "./commands/ui.ts";
import { addUpkeepCommands } from "./commands/upkeep.ts";
import { runProgram } from "./run.ts";

const EXAMPLES = `
Examples:
  triecube query events.csv "select dt, count(distinct user_id) from events group by 1 order by 1"
  triecube build ./store events.csv --distinct user_id,device_id
  triecube query ./store "select country, count(distinct user_id) from events group by 1"

A <store> is a folder, an s3:// URL or, to read, an http(s):// URL.`;

const program = new Command("triecube")
  .description("Exact distinct counts that roll up.")
  .version(manifest.version)
  .showHelpAfterError("Add --help for usage.")
  .addHelpText("after", EXAMPLES);

addQueryCommands(program);
addAnalysisCommands(program);
addBuildCommands(program);
addStreamCommand(program);
addPlanCommands(program);
addInfoCommand(program);
addUpkeepCommands(program);
addRebuildCommand(program);
addEraseCommand(program);
addDictCommands(program);
addUiCommand(program);
addServeCommand(program);

// Lazy modules import this one, so they would wait for ever on an `await` here.
void runProgram(program, process.argv.slice(2));
