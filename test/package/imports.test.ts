import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

/** Each may import only those before it. docs/architecture.md says what they do. */
const LAYERS = [
  ...["errors.ts", "kernel", "runtime", "bitmap", "store", "values", "dictionary", "global-dictionary", "index.ts"],
  ...["vector", "input", "expression", "cube", "sql", "analysis", "output", "sample", "database"],
]
  .map((name) => `src/${name}`)
  .concat("bindings/browser", "bindings/node", "bindings/spark");

const layerOf = (file) => LAYERS.indexOf(file.split("/").slice(0, 2).join("/"));

const FILES = ["src", "bindings/browser", "bindings/node", "bindings/spark"].flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => `${folder}/${name.replaceAll("\\", "/")}`)
    .filter((file) => /\.tsx?$/.test(file)),
);

/** Imports of types and imports on first use count too. */
const IMPORTS = new Map(
  FILES.map((file) => {
    const named = Array.from(readFileSync(file, "utf8").matchAll(/(?:from |import\()"([^"]+)"/g), ([, name]) => name);
    return [file, named.map((name) => (name.startsWith(".") ? posix.join(posix.dirname(file), name) : name))];
  }),
);
const EDGES = [...IMPORTS].flatMap(([file, names]) => names.map((name) => [file, name]));

test("every file is in a layer, and imports only from its own and those below", () => {
  expect(FILES.filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(EDGES.filter(([file, name]) => layerOf(name) > layerOf(file))).toEqual([]);
});

test("portable code imports nothing of Node", () => {
  const isPortable = (file) => layerOf(file) < LAYERS.indexOf("bindings/node");
  expect(EDGES.filter(([file, name]) => isPortable(file) && name.startsWith("node:"))).toEqual([]);
});

test("no imports form a circle", () => {
  const [done, circles] = [new Set(), []];
  function visit(file, path) {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    else if (!done.has(file)) {
      for (const name of IMPORTS.get(file) ?? []) visit(name, [...path, file]);
      done.add(file);
    }
  }
  for (const file of FILES) visit(file, []);
  expect(circles).toEqual([]);
});

test("each exported name has one meaning", () => {
  const declared = /^export (?:async )?(?:function\*?|class|interface|type|const) (\w+)/gm;
  const names = FILES.filter((file) => !file.includes("/generated/")).flatMap((file) => [
    ...new Set(Array.from(readFileSync(file, "utf8").matchAll(declared), ([, name]) => name)),
  ]);
  expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
});
