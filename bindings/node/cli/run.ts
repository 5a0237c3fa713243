import type { Command } from "commander";
import { TriecubeError } from "../../../src/errors.ts";
import { note } from "./output/terminal.ts";

/** As a shell reports a process that Ctrl-C ended. */
const INTERRUPTED = 130;

function fail(error: unknown): never {
  const text = error instanceof Error ? error.message : String(error);
  note(`triecube: ${process.env.TRIECUBE_DEBUG && error instanceof Error ? error.stack : text}`);
  process.exit(error instanceof TriecubeError && error.code === "ABORTED" ? INTERRUPTED : 1);
}

/** Runs a command line. Any failure ends the process with a short message. */
export async function runProgram(program: Command, args: string[]): Promise<void> {
  // A reader that has seen enough, as `head` has, is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    error.code === "EPIPE" ? process.exit() : fail(`Cannot write the output: ${error.message}`),
  );
  process.on("uncaughtException", fail);
  // SQL that starts with a comment is no option.
  const guarded = args.map((arg) => arg.replace(/^(?=--[^=\n]*\n|-- .*\n)/, " "));
  await program.parseAsync(guarded, { from: "user" }).catch(fail);
}
