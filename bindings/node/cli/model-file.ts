import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import type { InputOptions, Model, ModelOptions } from "../../../src/database/index.ts";
import { TriecubeError } from "../../../src/errors.ts";
import { parseNames } from "./options.ts";
import { openSource } from "./places.ts";
import { readTextFile } from "./text-file.ts";

/** `ModelOptions` as the command line has them. */
export interface ModelFlags extends Omit<ModelOptions, "model" | "time"> {
  model?: string;
  /** `false` for `--no-time`. */
  time?: string | false;
}

/** A string, which stays, or a comment or a comma before a closing bracket, which do not. */
const BEYOND_JSON = /"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\/|,(?=\s*[\]}])/g;

/** Gives a command the options of `ModelFlags`. */
export function withModelOptions(command: Command): Command {
  return command
    .optionsGroup("The model:")
    .option("--model <file>", "a JSON model; what it leaves out is inferred")
    .option("--cube <name>", "the cube's name (default: the model's, the store's only cube, or the first file's)")
    .option("--time <column>", "the time column")
    .option("--no-time", "have no time column")
    .option("--zone <name>", "the time zone in which days begin, such as Europe/Madrid (default: UTC)")
    .option("--distinct <columns>", "the columns to count, with commas between them", parseNames)
    .option("--dimensions <columns>", "the columns to filter and group by", parseNames)
    .option("--measures <columns>", "the numeric columns to sum", parseNames)
    .option("--details <columns>", "further columns to keep with each row, in no cuboid", parseNames)
    .option("--key <column>", "drop a row whose key the cube already holds for that day")
    .option("--rows", "keep each row beside the cuboids (the default)")
    .option("--no-rows", "keep cuboids only, for logs too large to keep");
}

/** The flags as they would be typed. */
export function spellModelFlags(flags: ModelFlags): string[] {
  const names = [
    "model",
    "cube",
    "time",
    "zone",
    "distinct",
    "dimensions",
    "measures",
    "details",
    "key",
    "rows",
  ] as const;
  return names.flatMap((name) => {
    const value = flags[name];
    if (typeof value === "boolean") return `--${value ? "" : "no-"}${name}`;
    return value === undefined ? [] : [`--${name}`, `${value}`];
  });
}

/** JSON with comments. They become spaces, so that a syntax error's position is still true. */
function parseModel(text: string, path: string): unknown {
  const blank = (match: string): string => (match.startsWith('"') ? match : match.replace(/./g, " "));
  try {
    // The second pass finds the commas that a comment followed.
    return JSON.parse(text.replace(BEYOND_JSON, blank).replace(BEYOND_JSON, blank));
  } catch (cause) {
    const { message } = cause as Error;
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = position === undefined ? "" : `, line ${text.slice(0, Number(position)).split("\n").length},`;
    throw new TriecubeError("INVALID_MODEL", `${path}${line} is not valid JSON: ${message}`, { cause });
  }
}

/** Reads a model's file, and gives its lookups their files as sources. */
export async function readModelFile(path: string, options: InputOptions): Promise<Model> {
  const text = await readTextFile(path);
  const { validateModel } = await import("../../../src/cube/model/validate.ts");
  const model = validateModel(parseModel(text, path));
  for (const lookup of model.lookups ?? []) {
    if (lookup.file === undefined) continue;
    const file = lookup.file.startsWith("s3://") ? lookup.file : resolve(dirname(path), lookup.file);
    const { encoding, dateOrder, decimalMark } = options;
    lookup.source = await openSource([file], { encoding, ifAmbiguous: { dateOrder, decimalMark } });
  }
  return model;
}

/** The flags as the API takes them. */
export async function toModelOptions<Flags extends ModelFlags>({ model, time, ...rest }: Flags) {
  return {
    ...rest,
    model: model === undefined ? undefined : await readModelFile(model, rest),
    time: time === false ? null : time,
  };
}
