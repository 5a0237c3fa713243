import { cpSync, readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { writeSampleLog } from "../../bindings/node/sample-log.ts";
import { moduleToText } from "../../src/kernel/module-text.ts";
import { launchChromium } from "../support/chromium.ts";
import { serveFolder } from "../support/static-server.ts";
import { inApp, writeInApp } from "./app.ts";
import { outputOf } from "./browsers.ts";
import { requireTool, run, tool } from "./tools.ts";

const ESBUILD = resolve("node_modules/.bin/esbuild");
const PAGE = inApp("examples/bundler/index.html");

/** Each turns the main.js and index.html of a folder into a site in its out/. */
const BUNDLERS = {
  vite: (folder) => run(tool("vite"), ["build", "--outDir", "out"], folder),
  async webpack(folder) {
    await run(tool("webpack"), ["./main.js", "--mode", "production", "--output-path", "out"], folder);
    cpSync(PAGE, `${folder}/out/index.html`);
  },
  async esbuild(folder) {
    await run(ESBUILD, ["main.js", "--bundle", "--minify", "--outdir=out"], folder);
    cpSync(PAGE, `${folder}/out/index.html`);
  },
};

const browser = await launchChromium();
afterAll(() => browser.close());

describe.each(Object.keys(BUNDLERS))("%s, with no configuration", (name) => {
  async function bundleAndOpen(project, source) {
    const folder = resolve(writeInApp(`work/${name}-${project}/main.js`, source), "..");
    cpSync(PAGE, `${folder}/index.html`);
    await BUNDLERS[name](folder);
    const scripts = readdirSync(`${folder}/out`, { recursive: true }).filter((file) => file.endsWith(".js"));
    const server = await serveFolder(`${folder}/out`);
    const output = await outputOf(browser, server.url).finally(server.close);
    return { output, code: scripts.map((file) => readFileSync(`${folder}/out/${file}`, "utf8")).join("") };
  }

  test("bundles a cube and SQL", async () => {
    const { output } = await bundleAndOpen("cube", readFileSync(inApp("examples/bundler/main.js")));
    expect(output).toBe("3 users");
  });

  test("takes Bitmap alone", async () => {
    const source = `import { Bitmap } from "triecube";
      document.querySelector("output").textContent = Bitmap.from([1, 2]).union(Bitmap.from([2, 3])).size;`;
    const { output, code } = await bundleAndOpen("bitmap", source);
    expect(output).toBe("3");
    // A kernel's text starts with WASM's magic number, and may spell any word by chance.
    const magic = moduleToText(new TextEncoder().encode("\0asm")).replace(/\W/g, "\\$&");
    const KERNEL = new RegExp(`${magic}[#-~]+`, "g");
    expect(code.replace(KERNEL, "").match(/prefixRange|cuboid|SQL|manifest|Bitmap64\.from/gi)).toBeNull();
    expect(code.match(KERNEL)).toHaveLength(1);
  });
});

test("Vite's development server runs a cube and SQL", async () => {
  const root = inApp("examples/bundler");
  const vite = await requireTool("vite").createServer({ root, logLevel: "error", server: { host: "127.0.0.1" } });
  onTestFinished(() => vite.close());
  await vite.listen();
  expect(await outputOf(browser, vite.resolvedUrls.local[0])).toBe("3 users");
});

describe("a bundle for Node", () => {
  const log = writeInApp("work/large.csv", "");
  // Large enough for a build to look for its workers.
  writeSampleLog(log, { rows: 520_000, users: 9000, days: 30, seed: 1 });
  const main = writeInApp(
    "work/server/main.js",
    `import { querySource } from "triecube/cube";
     import { fileSource } from "triecube/node";
     querySource(fileSource(process.argv[2]), "select count(distinct user_id) as users from large")
       .then(({ rows }) => console.log(rows[0].users));`,
  );
  const folder = resolve(main, "..");
  const esbuild = (...flags) => run(ESBUILD, [main, "--bundle", "--platform=node", ...flags], folder);

  test.each([
    ["esbuild/main.cjs", () => esbuild("--outfile=esbuild/main.cjs")],
    ["esbuild/main.mjs", () => esbuild("--outfile=esbuild/main.mjs", "--format=esm")],
    [
      "webpack/main.js",
      async () => {
        writeInApp("work/server/webpack/package.json", "{}");
        await run(tool("webpack"), [main, "--mode", "development", "--target", "node", "-o", "webpack"], folder);
      },
    ],
  ])("%s cubes a file", async (file, bundle) => {
    await bundle();
    expect(await run(process.execPath, [file, log], folder)).toBe("9000\n");
  });
});
