import { Socket } from "node:net";
import { Command } from "commander";
import { addBuildCommands } from "../node/cli/commands/build.ts";
import { runProgram } from "../node/cli/run.ts";
import { sparkHost } from "./executor.ts";

/** The driver's side: runs `triecube build`, and sends its tasks down the socket that the driver has opened. */
export async function coordinate([descriptor, cores, ...buildArguments]: string[]): Promise<void> {
  const driver = new Socket({ fd: Number(descriptor) });
  const program = new Command("triecube");
  addBuildCommands(program, sparkHost(driver, Number(cores)));
  await runProgram(program, ["build", ...buildArguments]);
  driver.destroy();
}
