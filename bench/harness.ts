// What every benchmark script shares: timing, comparing answers, and publishing a table.
import { deepStrictEqual } from "node:assert";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { writeSampleLog } from "../bindings/node/sample-log.ts";
import type { SampleOptions } from "../src/sample/events.ts";

/** Generated inputs, peers' databases and other large files that are worth keeping between runs. */
export const CACHE = ".cache/bench";
const DOCUMENT = "docs/benchmarks.md";

export const REFERENCE_LOG: SampleOptions = { rows: 10_000_000, users: 2_000_000, days: 30, seed: 1 };
export const SECOND_LOG: SampleOptions = { rows: 8_000_000, users: 1_200_000, days: 40, seed: 2 };

/** The path of a generated event log, which is written on first use. */
export function sampleLog(options = REFERENCE_LOG): string {
  const path = `${CACHE}/${options.rows}-${options.users}-${options.days}-${options.seed}/events.csv`;
  if (!existsSync(path)) {
    mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true });
    writeSampleLog(`${path}.part`, options);
    renameSync(`${path}.part`, path);
  }
  return path;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** One run's result and its time in milliseconds. */
export async function timeOnce<Result>(run: () => Result | Promise<Result>): Promise<{ ms: number; result: Result }> {
  const start = performance.now();
  const result = await run();
  return { ms: performance.now() - start, result };
}

/** The median time of warm runs: one run is thrown away, then at least `runs` are made, and more for `budgetMs`. */
export async function timeWarm<Result>(
  run: () => Result | Promise<Result>,
  { runs = 3, budgetMs = 300 } = {},
): Promise<{ ms: number; result: Result }> {
  const { result } = await timeOnce(run);
  const times: number[] = [];
  const end = performance.now() + budgetMs;
  while (times.length < runs || performance.now() < end) times.push((await timeOnce(run)).ms);
  return { ms: median(times), result };
}

/** The time of a first run, and the median of the warm runs that follow it. Both sides of a ratio are timed this way. */
export async function timeFirstAndWarm<Result>(
  run: () => Result | Promise<Result>,
): Promise<{ first: number; warm: number; result: Result }> {
  const { ms: first, result } = await timeOnce(run);
  const times: number[] = [];
  const end = performance.now() + 30;
  while (times.length < 3 || performance.now() < end) times.push((await timeOnce(run)).ms);
  return { first, warm: median(times), result };
}

/** Stops the benchmark if a peer's answer differs from ours. */
export function sameAnswer(what: string, ours: unknown, theirs: unknown): void {
  deepStrictEqual(ours, theirs, `${what}: the answers differ`);
}

/** Three significant digits, with thousands marks. */
export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

/** A ratio beside its target, which it must reach (or with `atMost`, stay within). */
export function verdict(ratio: number, target?: number, atMost = false): string {
  if (target === undefined) return `${figure(ratio)}×`;
  const met = atMost ? ratio <= target : ratio >= target;
  return `${figure(ratio)}× (target ${atMost ? "≤ " : ""}${target}×${met ? "" : ", **missed**"})`;
}

/** The least of some ratios, beside its target, and the greatest. */
export const leadRange = (leads: number[], target?: number): string =>
  `${verdict(Math.min(...leads), target)} to ${verdict(Math.max(...leads))}`;

/** `verdict` for a share, in percent. */
export const shareVerdict = (share: number, target: number, atMost = false): string =>
  verdict(100 * share, 100 * target, atMost).replaceAll("×", "%");

export function versionOf(packageName: string): string {
  const folder = ["bench/node_modules", "node_modules"].find((parent) => existsSync(`${parent}/${packageName}`));
  return JSON.parse(readFileSync(`${folder}/${packageName}/package.json`, "utf8")).version;
}

export interface Table {
  /** The heading, which also names the section that the table replaces. */
  title: string;
  /** What was measured, on what input, beside which versions of which peers. */
  method: string;
  columns: string[];
  /** Numbers are shown with three significant digits. */
  rows: (string | number)[][];
}

/** Prints a table, and puts it in docs/benchmarks.md, without the targets, in place of the section of the same title. */
export function publish({ title, method, columns, rows }: Table): void {
  const line = (cells: (string | number)[]): string =>
    `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |\n`;
  const section = `## ${title}\n\n${method}\n\n${[columns, columns.map(() => "---"), ...rows].map(line).join("")}`;
  console.log(section);
  const sections = readFileSync(DOCUMENT, "utf8").split(/\n(?=## )/);
  const place = sections.findIndex((old) => old.startsWith(`## ${title}\n`));
  sections[place < 0 ? sections.length : place] = section.replace(/ \(target [^)]*\)/g, "");
  writeFileSync(DOCUMENT, sections.join("\n"));
}
