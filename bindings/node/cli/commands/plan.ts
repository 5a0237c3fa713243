import type { Command } from "commander";
import { optionsOf } from "../../../../src/database/call-options.ts";
import { type AdviseOptions, type OpenOptions, type PastQuery, planCube } from "../../../../src/database/index.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import { toJsonLines } from "../../../../src/output/json.ts";
import { counted, formatBytes, formatCount } from "../../../../src/values/units.ts";
import { interruptible } from "../interrupt.ts";
import { type ModelFlags, toModelOptions, withModelOptions } from "../model-file.ts";
import { cubeOption, memoryOption, type ReadOptions, withReadOptions } from "../options.ts";
import { withProgress } from "../output/progress.ts";
import { formatOption, printSummary } from "../output/results.ts";
import { note, print } from "../output/terminal.ts";
import { openDatabase, openSource } from "../places.ts";
import { nameOf, readTextFile } from "../text-file.ts";

type Format = { format: "table" | "json" };

const percent = (share: number): string => `${Math.round(share * 100)}%`;

async function plan(files: string[], flags: ModelFlags & ReadOptions & Format): Promise<void> {
  if (files.length === 0 && flags.model === undefined) {
    throw new TriecubeError("INVALID_ARGUMENT", "There is nothing to plan. Give --model, a file, or both.");
  }
  const options = await toModelOptions(flags);
  const source = files.length ? await openSource(files, flags) : undefined;
  const planned = await interruptible((signal) =>
    withProgress((onProgress) => planCube(source, { ...options, signal, onProgress })),
  );
  if (flags.format === "json") return print(`${toJsonLines(planned)}\n`);
  const { cuboids, bytes, rowBytes, dictionaryBytes } = planned;
  await printSummary(
    cuboids.toSorted((a, b) => Number(b.built) - Number(a.built)),
    [
      ["built", "left", ({ built }) => (built ? "yes" : "")],
      ["rows", "right", ({ rows }) => (rows === null ? "" : formatCount(rows))],
      ["size", "right", (cuboid) => (cuboid.bytes === null ? "" : formatBytes(cuboid.bytes))],
      ["dimensions", "left", ({ dimensions }) => dimensions.join(", ")],
    ],
  );
  const built = cuboids.filter((cuboid) => cuboid.built).length;
  note(
    bytes === null || dictionaryBytes === null
      ? `The rules allow ${counted(cuboids.length, "cuboid")}. Give data to see their sizes and which would be built.`
      : `A build would make ${built} of these cuboids. The store would take about ${formatBytes(bytes)}, with ` +
          `${formatBytes(rowBytes ?? 0)} of rows and ${formatBytes(dictionaryBytes)} of dictionaries.`,
  );
}

/** SQL statements, or a query log saved as a JSON array or as JSON Lines. */
async function readHistory(path: string): Promise<PastQuery[]> {
  const text = (await readTextFile(path)).trim();
  if (!/^[[{]/.test(text))
    return (await import("../../../../src/expression/parse/statements.ts")).splitStatements(text);
  try {
    return text.startsWith("[") ? JSON.parse(text) : text.split(/\s*\n\s*/).map((line) => JSON.parse(line));
  } catch (cause) {
    throw new TriecubeError("INVALID_INPUT", `${nameOf(path)} is not valid JSON: ${(cause as Error).message}`, {
      cause,
    });
  }
}

async function advise(place: string, path: string, flags: AdviseOptions & OpenOptions & Format): Promise<void> {
  const [database, history] = await Promise.all([openDatabase(place, flags), readHistory(path)]);
  const advice = await interruptible((signal) => database.advise(history, optionsOf("advise", { ...flags, signal })));
  if (flags.format === "json") return print(`${toJsonLines(advice)}\n`);
  const { groups, cuboids, skipped } = advice;
  await print(`${toJsonLines({ groups, cuboids })}\n`);
  if (skipped.length)
    note(`Left out ${counted(skipped.length, "statement")}. Statement ${skipped[0].statement}: ${skipped[0].reason}`);
  note(
    `Of ${counted(advice.queries, "query", "queries")}, the groups cover ${percent(advice.groupCoverage)} and the cuboids ` +
      `answer ${percent(advice.coverage)}. They take about ${formatBytes(advice.bytes)}, in place of ${formatBytes(advice.currentBytes)}.`,
  );
  note(advice.applied ? "They are built, and stored in the model." : "To build them, add --apply.");
}

export function addPlanCommands(program: Command): void {
  const planning = program
    .command("plan")
    .description("list the cuboids that a model allows, with their sizes and those that would be built")
    .argument("[file...]", "the data to estimate from")
    .addOption(formatOption(["table", "json"]));
  withModelOptions(withReadOptions(planning)).action(plan);

  program
    .command("advise")
    .description("propose aggregation groups and cuboids for a history of queries")
    .argument("<store>")
    .argument("<history>", "a file of SQL statements, or a query log as JSON; - for standard input")
    .option("--apply", "store the advice in the model, and build its cuboids from the stored ones")
    .addOption(cubeOption())
    .addOption(memoryOption())
    .addOption(formatOption(["table", "json"]))
    .action(advise);
}
