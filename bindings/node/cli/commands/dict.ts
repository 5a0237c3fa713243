import type { Command } from "commander";
import { type OutputOptions, withOutputOptions } from "../output/results.ts";

const VALUES = "one value a line, in UTF-8 (default: standard input)";

const actions = () => import("./dict-actions.ts");

export function addDictCommands(program: Command): void {
  const dict = program.command("dict").description("add to, look up in and export a global dictionary");
  const command = (name: string, description: string): Command =>
    dict.command(name).description(description).argument("<store>").argument("<dictionary>", "its name");

  command("add", "give ids to the values that have none")
    .argument("[file]", VALUES)
    .action(async (place: string, name: string, file?: string) => (await actions()).add(place, name, file));
  withOutputOptions(command("encode", "print the ids of values, NULL where there is none"))
    .argument("[file]", VALUES)
    .action(async (place: string, name: string, file: string | undefined, output: OutputOptions) =>
      (await actions()).encode(place, name, file, output),
    );
  withOutputOptions(command("decode", "print the values of ids"))
    .argument("[file]", "one id a line (default: standard input)")
    .action(async (place: string, name: string, file: string | undefined, output: OutputOptions) =>
      (await actions()).decode(place, name, file, output),
    );
  withOutputOptions(command("export", "print every value with its id"), ["csv", "json", "table"]).action(
    async (place: string, name: string, output: OutputOptions) => (await actions()).exportAll(place, name, output),
  );
}
