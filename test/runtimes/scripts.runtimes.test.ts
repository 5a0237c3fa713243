import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { launchChromium } from "../support/chromium.ts";
import { serveFolder } from "../support/static-server.ts";
import { inApp, writeInApp } from "./app.ts";
import { run } from "./tools.ts";

const browser = await launchChromium();
afterAll(() => browser.close());

const PAGE = writeInApp("work/script.html", '<script src="../dist/triecube-cube.min.js"></script>');

/** A bitmap's size and a query's answer, or the errors that took their places. */
async function tryBoth() {
  const failure = (error) => `${error instanceof triecube.TriecubeError} ${error.code} ${error.message}`;
  const size = async () => triecube.Bitmap.from([1, 5, 9]).union(triecube.Bitmap.from([2, 5])).size;
  const sum = async () => (await (await triecube.open()).query("select 1 + 3 as sum")).rows[0].sum;
  return [await size().catch(failure), await sum().catch(failure)];
}

async function tryInPage(url) {
  const page = await browser.newPage();
  await page.goto(url);
  return page.evaluate(tryBoth);
}

async function tryUnderPolicy(policy) {
  const server = await serveFolder(inApp(), { headers: { "content-security-policy": policy } });
  const results = await tryInPage(`${server.url}/work/script.html`).finally(server.close);
  return { results, fetched: server.requests.map(({ path }) => path).filter((path) => path !== "/favicon.ico") };
}

async function tryInNode(flag) {
  const script = `import * as triecube from "./dist/triecube-cube.esm.js"; console.log(JSON.stringify(await (${tryBoth})()))`;
  return JSON.parse(await run(process.execPath, [flag, "--input-type=module", "-e", script], inApp()));
}

const bothFail = (message) => Array(2).fill(expect.stringMatching(new RegExp(`^true RUNTIME .*${message}`)));

test.each([
  ["triecube.min.js", 55_000],
  ["triecube-cube.min.js", 1_000_000],
])("%s is under %i bytes gzipped", (name, limit) => {
  expect(gzipSync(readFileSync(inApp(`dist/${name}`))).length).toBeLessThan(limit);
});

describe("the cube's script", () => {
  test("answers SQL from file://", async () => {
    expect(await tryInPage(pathToFileURL(PAGE).href)).toEqual([4, 4]);
  });

  test("loads nothing else, and needs no more of a policy than 'wasm-unsafe-eval'", async () => {
    expect(await tryUnderPolicy("default-src 'none'; script-src 'self' 'wasm-unsafe-eval'")).toEqual({
      results: [4, 4],
      fetched: ["/work/script.html", "/dist/triecube-cube.min.js"],
    });
  });

  test("names a policy that forbids WebAssembly", async () => {
    const { results } = await tryUnderPolicy("script-src 'self'");
    expect(results).toEqual(bothFail("content security policy.*wasm-unsafe-eval"));
  });

  test("says so where there is no WebAssembly", async () => {
    expect(await tryInNode("--jitless")).toEqual(bothFail("no WebAssembly SIMD"));
  });

  // V8 needs SSE4.1 for SIMD on x64. No flag takes it away on Arm.
  if (process.arch === "x64") {
    test("says so where WebAssembly has no SIMD", async () => {
      expect((await tryInNode("--no-enable-sse4-1"))[0]).toEqual(bothFail("no WebAssembly SIMD")[0]);
    });
  }
});
