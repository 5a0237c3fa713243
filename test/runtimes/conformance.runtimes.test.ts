import { RoaringBitmap32 } from "roaring-wasm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { serveFolder } from "../support/static-server.ts";
import { inApp, usersBy, writeInApp } from "./app.ts";
import { launchFirefox } from "./browsers.ts";
import { EVENTS, SETS, WORDS, widen } from "./conformance/inputs.js";
import { CURRENT_NODE, run, tool } from "./tools.ts";

const server = await serveFolder(inApp());
const [chromium, firefox] = await Promise.all([launchChromium(), launchFirefox()]);
afterAll(() => Promise.all([chromium.close(), firefox.close(), server.close()]));

const onServer =
  (program, flagsOf = (_step) => []) =>
  async (step, argument = null) =>
    JSON.parse(
      await run(program, [...flagsOf(step), "conformance/on-server.js", step, JSON.stringify(argument)], inApp()),
    );

const inBrowser =
  (browser, script) =>
  async (step, argument = null) => {
    const page = await browser.newPage();
    await page.goto(`${server.url}/conformance/`);
    const json = await page.evaluate(`(${script})(${JSON.stringify([step, argument])}).then(JSON.stringify)`);
    await page.close();
    return JSON.parse(json);
  };

// These are text, since Vitest would rewrite a dynamic import.
const IN_PAGE = `async ([step, argument]) => (await import("/conformance/in-browser.js")).STEPS[step](argument)`;
const IN_WORKER = `(request) => new Promise((done, fail) => {
  const worker = new Worker("worker.js");
  worker.onmessage = ({ data }) => (data.error ? fail(new Error(data.error)) : done(data.result));
  worker.onerror = ({ message }) => fail(new Error(message));
  worker.postMessage(request);
})`;

const DENO_PERMISSIONS = { inMemory: [], read: ["--allow-read"], write: ["-RWES"] };

const RUNTIMES = {
  node: onServer(process.execPath),
  "current-node": onServer(CURRENT_NODE),
  deno: onServer(tool("deno"), (step) => ["run", "--no-prompt", ...DENO_PERMISSIONS[step]]),
  bun: onServer(tool("bun")),
  chromium: inBrowser(chromium, IN_PAGE),
  "chromium-worker": inBrowser(chromium, IN_WORKER),
  firefox: inBrowser(firefox, IN_PAGE),
  "firefox-worker": inBrowser(firefox, IN_WORKER),
};
const NAMES = Object.keys(RUNTIMES);

const usersOn = (day) => new Set(EVENTS.filter(({ dt }) => dt === day).map((row) => row.user_id));
const lastUsers = usersOn("2026-01-19");
const ANSWERS = {
  daily: usersBy(EVENTS, (row) => row.dt),
  countries: usersBy(
    EVENTS.filter(({ dt }) => dt >= "2026-01-13"),
    (row) => row.country,
  ),
  totals: [
    [
      EVENTS.length,
      new Set(EVENTS.map((row) => row.user_id)).size,
      EVENTS.reduce((cents, { amount }) => cents + Math.round(amount * 100), 0) / 100,
    ],
  ],
  retained: [[[...usersOn("2026-01-10")].filter((user) => lastUsers.has(user)).length]],
};

const [a, b] = SETS.map((values) => new Set(values));
const ALL = [...new Set(SETS.flat())].sort((x, y) => x - y);
const MEMBERS = {
  union: ALL,
  intersection: ALL.filter((value) => a.has(value) && b.has(value)),
  difference: ALL.filter((value) => !b.has(value)),
  symmetricDifference: ALL.filter((value) => a.has(value) !== b.has(value)),
};
const SORTED_WORDS = [...new Set(WORDS)].sort((x, y) => Buffer.compare(Buffer.from(x), Buffer.from(y)));
const RANKS = new Map(SORTED_WORDS.map((word, rank) => [word, rank]));

const inNode = await RUNTIMES.node("inMemory");

describe.each(NAMES)("%s", (name) => {
  const result = {};
  beforeAll(async () => {
    Object.assign(result, await RUNTIMES[name]("inMemory"));
  });

  test("combines bitmaps as Set does", () => {
    for (const [operation, members] of Object.entries(MEMBERS)) {
      expect(result.bitmaps.members[operation] === members.join(), operation).toBe(true);
    }
    expect(result.bitmaps.sizes).toEqual([MEMBERS.intersection.length, ALL.length]);
  });

  test("combines 64-bit bitmaps as Set does", () => {
    for (const [operation, members] of Object.entries(MEMBERS)) {
      expect(result.wideBitmaps[operation] === members.map(widen).join(), operation).toBe(true);
    }
  });

  test("orders a dictionary by UTF-8 bytes", () => {
    expect(result.dictionaries.sorted).toEqual(SORTED_WORDS);
    expect(result.dictionaries.ids).toEqual([...WORDS.map((word) => RANKS.get(word)), 0xffffffff]);
  });

  test("writes the same bytes as Node", () => {
    expect(result.bitmaps.bytes === inNode.bitmaps.bytes).toBe(true);
    expect(result.dictionaries.bytes === inNode.dictionaries.bytes).toBe(true);
  });

  test("builds a cube and answers SQL", () => {
    expect(result.answers).toEqual(ANSWERS);
    expect(result.error).toEqual([true, "INVALID_SQL"]);
  });
});

test("those bytes are standard Roaring", () => {
  const read = RoaringBitmap32.deserialize(Buffer.from(inNode.bitmaps.bytes, "hex"), true);
  expect(read.toArray().join() === ALL.join()).toBe(true);
});

describe("stores", () => {
  const expected = [];

  test.each(NAMES)("%s writes one", async (name) => {
    const { ids, files = [] } = await RUNTIMES[name]("write", name);
    for (const [path, bytes] of files) writeInApp(`stores/${name}/${path}`, Uint8Array.from(bytes));
    expect(new Set(ids).size).toBe(SORTED_WORDS.length);
    expected.push({ answers: ANSWERS, ids });
  });

  test.each(NAMES)("%s opens them all", async (name) => {
    expect(await RUNTIMES[name]("read", NAMES)).toEqual(expected);
  });
});
