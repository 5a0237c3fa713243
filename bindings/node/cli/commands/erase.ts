import type { Command } from "commander";
import type { CubeChoice, EraseReport, OpenOptions } from "../../../../src/database/index.ts";
import { escapeControls } from "../../../../src/output/escape.ts";
import { counted, formatCount } from "../../../../src/values/units.ts";
import { interruptible } from "../interrupt.ts";
import { cubeOption, memoryOption } from "../options.ts";
import { print } from "../output/terminal.ts";
import { openDatabase } from "../places.ts";
import { readTextFile } from "../text-file.ts";

interface EraseFlags extends CubeChoice, OpenOptions {
  column: string;
}

const LISTED_VALUES = 10;

/** One value a line. A list that was saved as CSV may have them in quotes, and the column's name above them. */
function parseValues(text: string, column: string): string[] {
  const values = text
    .split(/\r\n?|\n/)
    .filter((line) => line.trim() !== "")
    .map((line) => /^"((?:[^"]|"")*)"$/.exec(line)?.[1].replaceAll('""', '"') ?? line);
  return values.length > 1 && values[0].trim().toLowerCase() === column.toLowerCase() ? values.slice(1) : values;
}

function* describeErasure(report: EraseReport, column: string): Generator<string> {
  const { values, notFound, rows, cubes, dictionaries, versions, files } = report;
  yield `Erased ${counted(values, "value")} of ${column}, and ${counted(rows, "row")}.`;
  for (const { cube, rows, segments, lookupRows, countsRemain } of cubes) {
    const ofLookups = lookupRows > 0 ? `, and ${counted(lookupRows, "row")} of its lookups` : "";
    yield `Cube ${cube} lost ${counted(rows, "row")} from ${counted(segments, "segment")}${ofLookups}.`;
    if (countsRemain === null) continue;
    const days = countsRemain === "all" ? "" : ` of ${countsRemain}`;
    yield `It keeps no rows${days}, so there the ids left the sets, but row counts and sums remain.`;
  }
  for (const { name, values } of dictionaries) yield `Dictionary ${name} lost ${counted(values, "value")}.`;
  for (const cube of report.passedOver ?? []) {
    yield `Cube ${cube} was not searched: its ${column} is not of this dictionary. Erase with --cube ${cube} too.`;
  }
  if (notFound.length > 0) {
    const listed = notFound.slice(0, LISTED_VALUES).map((value) => JSON.stringify(value));
    const more = notFound.length > LISTED_VALUES ? ` and ${formatCount(notFound.length - LISTED_VALUES)} more` : "";
    yield `Not found: ${listed.join(", ")}${more}.`;
  }
  yield `Deleted ${counted(versions, "older version")} and ${counted(files, "file")}, so nothing earlier can be restored.`;
}

async function erase(place: string, file: string | undefined, { column, cube, memory }: EraseFlags): Promise<void> {
  const database = await openDatabase(place, { memory });
  const values = parseValues(await readTextFile(file ?? "-"), column);
  const report = await interruptible((signal) => database.erase({ column, cube, values, signal }));
  for (const line of describeErasure(report, column)) await print(`${escapeControls(line)}\n`);
}

export function addEraseCommand(program: Command): void {
  program
    .command("erase")
    .summary("remove users for good")
    .description("Removes values of a distinct column, their rows, and every older version. It cannot be undone.")
    .argument("<store>")
    .argument("[file]", "one value a line, or - for standard input (the default)")
    .requiredOption("--column <name>", "the distinct column that holds the values")
    .addOption(cubeOption())
    .addOption(memoryOption())
    .action(erase);
}
