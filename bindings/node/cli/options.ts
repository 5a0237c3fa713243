// The options that several commands share, and how their values are read.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { InputOptions } from "../../../src/database/index.ts";
import { millisecondsOf } from "../../../src/values/duration.ts";

const SIZE_UNITS = new Map(["k", "m", "g", "t"].map((unit, i) => [unit, 1024 ** (i + 1)]));

export function parseCount(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

export function parseSize(text: string): number {
  const [, number, unit = ""] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/.exec(text.toLowerCase()) ?? [];
  const bytes = Math.round(Number(number) * (SIZE_UNITS.get(unit) ?? 1));
  if (bytes >= 1024 ** 2) return bytes;
  throw new InvalidArgumentError("Give a size of 1MB or more, such as 512MB or 2GB.");
}

/** Gives milliseconds. */
export function parseDuration(text: string): number {
  const milliseconds = text === "0" ? 0 : millisecondsOf(text);
  if (milliseconds !== undefined) return milliseconds;
  throw new InvalidArgumentError("Give 0, or a time such as 30m, 12h or 7d.");
}

/** Names with commas between them. An option that is given twice has both lists. */
export function parseNames(text: string, earlier?: string[]): string[] {
  const names = text.split(",").map((name) => name.trim());
  return [...(Array.isArray(earlier) ? earlier : []), ...names.filter((name) => name !== "")];
}

/** For an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const cubeOption = (): Option => new Option("--cube <name>", "the cube, if the store holds several");

export const memoryOption = (): Option =>
  new Option("--memory <size>", "the memory budget (default: 1GB)").argParser(parseSize);

export const missingAsNullOption = (): Option =>
  new Option("--missing-as-null <columns>", "columns that are NULL where the input never had them").argParser(
    parseNames,
  );

/** Gives a command the options of `InputOptions`. */
export function withInputOptions(command: Command): Command {
  return command
    .optionsGroup("Reading files:")
    .option("--encoding <name>", "the text encoding, such as gbk or windows-1252 (default: utf-8)")
    .option("--delimiter <character>", "the CSV delimiter, such as ; or \\t (default: detected)")
    .addOption(
      new Option("--quoting <style>", "how CSV spells a quote (default: detected)").choices([
        "double",
        "backslash",
        "none",
        "escaped",
      ]),
    )
    .option("--columns <names>", "the fields of CSV that has no header, with commas between them", parseNames)
    .addOption(missingAsNullOption())
    .option("--sheet <name>", "the sheet of an Excel workbook that has several")
    .addOption(new Option("--date-order <order>", "how to read 03/04/2026").choices(["dmy", "mdy", "ymd"]))
    .addOption(new Option("--decimal-mark <mark>", "how to read 1,234").choices([".", ","]));
}

/** The options of commands that read files to their end. */
export interface ReadOptions extends InputOptions {
  maxBadRows?: number;
  badRows?: string;
  memory?: number;
  workers?: number;
}

/** Gives a command the options of `ReadOptions`. */
export function withReadOptions(command: Command): Command {
  return withInputOptions(command.addOption(memoryOption()))
    .option("--max-bad-rows <n>", "leave out up to this many rows that cannot be read (default: 0)", parseCount)
    .option("--bad-rows <file>", "where to write those rows (default: a new file in the working folder)")
    .option("--workers <n>", "how many threads work (default: by the input's size and the cores)", parseCount);
}
