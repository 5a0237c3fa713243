// The package in Chromium: beside duckdb-wasm, beside itself in Node and Deno, and what the dashboard downloads.
// It measures dist/, so build first.
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { installTools, tool } from "../test/runtimes/tools.ts";
import { launchChromium } from "../test/support/chromium.ts";
import { serveFolder } from "../test/support/static-server.ts";
import { buildStore, folderMegabytes, medianRun, queryRows, runProcess, triecube } from "./cubes/processes.ts";
import { comparable } from "./cubes/reference-queries.ts";
import { CACHE, figure, geometricMean, publish, sameAnswer, sampleLog, verdict, versionOf } from "./harness.ts";
import { DAILY_USERS, FROM_FILE, FROM_LOADED, type Timed, type Timings, WARM_QUERIES } from "./runtimes/timing.ts";

const LOG = resolve(sampleLog({ rows: 2_000_000, users: 400_000, days: 30, seed: 1 }));
const SITE = resolve(`${CACHE}/site`);
const ROUNDS = 5;
const DUCKDB = "bench/node_modules/@duckdb/duckdb-wasm/dist";

async function writeSite(): Promise<void> {
  rmSync(SITE, { recursive: true, force: true });
  cpSync("dist/triecube-cube.min.js", `${SITE}/dist/triecube-cube.min.js`);
  for (const file of ["index.html", "dashboard.js"]) {
    cpSync(`examples/dashboard/${file}`, `${SITE}/examples/dashboard/${file}`);
  }
  for (const file of ["duckdb-eh.wasm", "duckdb-browser-eh.worker.js"]) cpSync(`${DUCKDB}/${file}`, `${SITE}/${file}`);
  const entryPoints = ["triecube-page", "duckdb-page", "server"].map((name) => `bench/runtimes/${name}.ts`);
  await build({ entryPoints, outdir: SITE, bundle: true, format: "esm", external: ["triecube", "node:*"] });
  const page = (name: string): string => `<input type="file"><script type="module" src="${name}-page.js"></script>`;
  writeFileSync(`${SITE}/triecube.html`, `<script src="dist/triecube-cube.min.js"></script>${page("triecube")}`);
  writeFileSync(`${SITE}/duckdb.html`, page("duckdb"));
}

await Promise.all([writeSite(), installTools()]);
const server = await serveFolder(SITE);
const browser = await launchChromium();

/** Opens a page with an empty cache, and gives the log to one of its functions, as a file that the user chose. */
async function inChromium(name: string, task: string): Promise<Timings> {
  const page = await browser.newPage();
  await page.goto(`${server.url}/${name}.html`);
  await page.setInputFiles("input", LOG);
  const timings = await page.evaluate<Timings>(`${task}(document.querySelector("input").files[0])`);
  await page.close();
  return timings;
}

function onServer(program: string, ...flags: string[]): Timings {
  return JSON.parse(runProcess(program, [...flags, `${SITE}/server.js`, LOG]).output);
}

/** How many times as long as `base` one measurement of `other` took. */
function ratio(name: string, other: Timings, base: Timings): number {
  sameAnswer(name, comparable(base[name].rows), comparable(other[name].rows));
  return other[name].ms / base[name].ms;
}

/** For each contender, each measurement from the round in which it took its median time. */
function medians(rounds: Timings[][]): Timings[] {
  return rounds[0].map((first, contender) => {
    const middle = (name: string): Timed => medianRun(rounds.map((round) => round[contender][name]));
    return Object.fromEntries(Object.keys(first).map((name) => [name, middle(name)]));
  });
}

async function besideDuckDb(): Promise<void> {
  const both = async (name: string): Promise<Timings> => ({
    ...(await inChromium(name, "fromFile")),
    ...(await inChromium(name, "fromLoaded")),
  });
  const rounds: Timings[][] = [];
  while (rounds.length < ROUNDS) rounds.push([await both("triecube"), await both("duckdb")]);
  const [ours, theirs] = medians(rounds);
  const line = (name: string, target?: number): (string | number)[] => [
    name,
    ours[name].ms,
    theirs[name].ms,
    verdict(ratio(name, theirs, ours), target),
  ];
  const mean = geometricMean(WARM_QUERIES.map(({ name }) => ratio(name, theirs, ours)));
  publish({
    title: "In Chromium, beside duckdb-wasm",
    method:
      `\`npm run bench -- browser\`. A 2M-row log, chosen as a file in Chromium ${browser.version()} with an empty cache. Scripts come over ` +
      `loopback, with no isolation headers, so triecube and duckdb-wasm ${versionOf("@duckdb/duckdb-wasm")} each ` +
      "work on one thread. Loaded means a cube with the default model, or a DuckDB table. Q1 to Q5 are warm. " +
      `Times are medians of ${ROUNDS} runs, taken in turns.`,
    columns: ["", "triecube, ms", "duckdb-wasm, ms", "Faster by"],
    rows: [
      line(FROM_FILE, 2),
      line(FROM_LOADED, 2),
      ...WARM_QUERIES.map(({ name }) => line(name)),
      ["Q1 to Q5, geometric mean", "", "", verdict(mean, 50)],
    ],
  });
}

async function besideNode(): Promise<void> {
  const rounds: Timings[][] = [];
  while (rounds.length < ROUNDS) {
    const servers = [onServer(process.execPath), onServer(tool("deno"), "run", "--allow-read")];
    rounds.push([...servers, await inChromium("triecube", "kernels")]);
  }
  const [node, deno, chromium] = medians(rounds);
  publish({
    title: "The same work in Node, Chromium and Deno",
    method:
      "The 2M-row log as a Blob, cubed in memory on one thread; then warm queries, bitmaps and a dictionary. " +
      `Times are medians of ${ROUNDS} runs, relative to Node's, so less is better. Chromium ${browser.version()}, ` +
      `${runProcess(tool("deno"), ["-v"]).output.trim()}.`,
    columns: ["", "Node, ms", "Chromium", "Deno"],
    rows: Object.keys(node).map((name) => [
      name,
      node[name].ms,
      verdict(ratio(name, chromium, node), 1.3, true),
      verdict(ratio(name, deno, node)),
    ]),
  });
}

async function dashboard(): Promise<void> {
  const [store, published] = [`${SITE}/store`, `${SITE}/examples/dashboard/store`];
  buildStore(store, sampleLog());
  triecube(["publish", store, published]);
  const page = await browser.newPage();
  await page.goto(`${server.url}/examples/dashboard/`);
  await page.getByText("Choose a day").waitFor();
  const titles = await page.locator("#days button").evaluateAll((bars) => bars.map((bar) => bar.title));
  const shown = titles.map((title) => title.replace(/,| users/g, "").split(": "));
  sameAnswer("daily users", comparable(shown), comparable(queryRows(store, DAILY_USERS).rows));

  const requests = server.requests.filter(({ path }) => path.includes("/store/"));
  const megabytes = requests.reduce((sum, { bytes }) => sum + bytes, 0) / 2 ** 20;
  const percent = (100 * megabytes) / folderMegabytes(published);
  publish({
    title: "A static dashboard",
    method: "What examples/dashboard downloads for its first chart, daily users, from the published reference log.",
    columns: ["Published store, MB", "Requests", "Downloaded, KB", "Share"],
    rows: [
      [
        folderMegabytes(published),
        requests.length,
        megabytes * 1024,
        `${figure(percent)}% (target < 1%${percent < 1 ? "" : ", **missed**"})`,
      ],
    ],
  });
}

try {
  await besideDuckDb();
  await besideNode();
  await dashboard();
} finally {
  await Promise.all([browser.close(), server.close()]);
}
