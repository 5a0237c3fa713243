import { readdirSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { inApp, writeInApp } from "../runtimes/app.ts";
import { run, tool } from "../runtimes/tools.ts";

const INSTALLED = inApp("node_modules/triecube");
const manifest = JSON.parse(readFileSync(`${INSTALLED}/package.json`, "utf8"));
const TARBALL = inApp(`triecube-${manifest.version}.tgz`);
const ENTRY_POINTS = ["triecube", "triecube/cube", "triecube/node", "triecube/browser", "triecube/s3"];

test("holds what users need, and nothing else", () => {
  const files = readdirSync(INSTALLED, { recursive: true }).filter((path) => statSync(`${INSTALLED}/${path}`).isFile());
  const needed = ["LICENSE", "bindings/spark/triecube_spark.py", "dist/spark.js", "dist/model.schema.json"];
  expect(files).toEqual(expect.arrayContaining([...needed, "dist/THIRD-PARTY-LICENSES.txt"]));
  const rest = files.filter((path) => !needed.includes(path) && !/^(dist\/|README\.md$|package\.json$)/.test(path));
  expect(rest).toEqual([]);
  expect(files.filter((path) => /\.map$|(?<!\.d)\.ts$/.test(path))).toEqual([]);
});

test("publint finds nothing", async () => {
  expect(await run(tool("publint"), ["run", TARBALL, "--strict", "--level", "warning"])).toContain("All good");
});

test("arethetypeswrong finds nothing", async () => {
  expect(await run(tool("attw"), [TARBALL, "--no-definitely-typed"])).toContain("No problems found");
});

test("require and import give the same objects", async () => {
  const script = `Promise.all(${JSON.stringify(ENTRY_POINTS)}.map(async (name) => require(name) === await import(name)))
    .then((same) => console.log(same.join()))`;
  const output = await run(process.execPath, ["--input-type=commonjs", "-e", script], inApp());
  expect(output.trim()).toBe("true,true,true,true,true");
});

const TYPED_USE = `
  import { Bitmap, Dictionary, memoryStore, TriecubeError } from "triecube";
  import { indexedDbStore } from "triecube/browser";
  import { type Model, open } from "triecube/cube";
  import { fileSource, fileStore } from "triecube/node";
  import { s3Store } from "triecube/s3";

  export const size: number = Bitmap.from(Dictionary.from(["a"]).encode(["a"])).size;
  export const code: string = new TriecubeError("IO", "").code;
  const model: Model = { name: "events" };
  for (const store of [memoryStore(), fileStore("a"), indexedDbStore("a"), s3Store("s3://a")]) {
    open(store).then((db) => db.build(fileSource("a.csv"), { model }));
  }
  // @ts-expect-error
  Bitmap.from(["a"]);
  // @ts-expect-error
  open().then((db) => db.query(1));`;

test.each([
  ["a server", ["use.mts", "use.cts"], { module: "node16", lib: ["es2022"], types: ["node"] }],
  ["a page", ["use.ts"], { module: "preserve", lib: ["es2022", "dom"], types: [] }],
])("the declarations compile for %s", async (name, files, options) => {
  for (const file of files) writeInApp(`work/${name}/${file}`, TYPED_USE);
  const typeRoots = [resolve("node_modules/@types")];
  const compilerOptions = { ...options, typeRoots, target: "es2022", strict: true, noEmit: true };
  const project = writeInApp(`work/${name}/tsconfig.json`, JSON.stringify({ files, compilerOptions }));
  expect(await run("node_modules/.bin/tsc", ["--project", project])).toBe("");
});

test("Deno accepts the declarations", async () => {
  const file = writeInApp("work/deno/use.ts", TYPED_USE);
  await expect(run(tool("deno"), ["check", file], inApp())).resolves.toBe("");
});

test("JSR would accept the sources", async () => {
  const { version, exports } = JSON.parse(readFileSync("jsr.json", "utf8"));
  expect(version).toBe(manifest.version);
  expect(Object.keys(exports).map((path) => `triecube${path.slice(1)}`)).toEqual(ENTRY_POINTS);
  await run(tool("deno"), ["publish", "--dry-run", "--allow-dirty", "--no-lock"]);
});
