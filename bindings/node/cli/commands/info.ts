import type { Command } from "commander";
import type { CubeInfo, StoreInfo } from "../../../../src/database/index.ts";
import { escapeControls } from "../../../../src/output/escape.ts";
import { toJson, toJsonLines } from "../../../../src/output/json.ts";
import { counted, formatBytes, formatCount } from "../../../../src/values/units.ts";
import { formatOption, type OutputOptions, printSummary } from "../output/results.ts";
import { print } from "../output/terminal.ts";
import { openDatabase } from "../places.ts";

const printLine = (text: string): Promise<void> => print(`${escapeControls(text)}\n`);

async function printCube({ name, model, columns, days, rows, bytes, segments, cuboids, removals }: CubeInfo) {
  await print("\n");
  await printLine(`Cube ${name}: ${counted(rows, "row")}${days ? ` of ${days}` : ""}, ${formatBytes(bytes)}`);
  await print(`${toJsonLines(model)}\n`);
  await printLine(`Columns: ${columns.map((column) => `${column.name} ${column.type}`).join(", ")}`);
  const removal = removals.at(-1);
  if (removal)
    await printLine(`Last taken out: ${removal.days} (${removal.action}), held by version ${removal.version}`);
  if (segments.length === 0) return;
  await print("\n");
  await printSummary(segments, [
    ["segment", "left", (segment) => segment.days ?? "(no days)"],
    ["rows", "right", (segment) => formatCount(segment.rows)],
    ["row table", "right", ({ rowBytes }) => (rowBytes === null ? "none" : formatBytes(rowBytes))],
    ["cuboids", "right", (segment) => formatCount(segment.cuboids.length)],
    ["size", "right", (segment) => formatBytes(segment.bytes)],
  ]);
  await print("\n");
  await printSummary(cuboids, [
    ["cuboid", "left", (cuboid) => `(${cuboid.dimensions.join(", ")})`],
    ["segments", "right", (cuboid) => formatCount(cuboid.segments)],
    ["cells", "right", (cuboid) => formatCount(cuboid.cells)],
    ["size", "right", (cuboid) => formatBytes(cuboid.bytes)],
  ]);
}

async function printStore({ location, version, bytes, cubes, dictionaries }: StoreInfo): Promise<void> {
  await printLine(`Store ${location}: version ${version}, ${counted(cubes.length, "cube")}, ${formatBytes(bytes)}`);
  for (const cube of cubes) await printCube(cube);
  if (dictionaries.length === 0) return;
  await print("\n");
  await printSummary(dictionaries, [
    ["dictionary", "left", ({ name }) => name],
    ["type", "left", ({ keyType }) => keyType],
    ["values", "right", ({ size }) => formatCount(size)],
    ["size", "right", (dictionary) => formatBytes(dictionary.bytes)],
  ]);
}

export function addInfoCommand(program: Command): void {
  program
    .command("info")
    .description("show cubes, segments, cuboids and dictionaries, with their sizes")
    .argument("<store>")
    .addOption(formatOption(["table", "json"]))
    .action(async (place: string, { format }: OutputOptions) => {
      const info = await (await openDatabase(place)).info();
      await (format === "json" ? print(`${toJson(info, 2)}\n`) : printStore(info));
    });
}
