import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { seeded } from "../support/random.ts";
import { asText, file, readAll, trickle } from "./support.ts";

const OBJECTS = [
  { dt: "2026-01-01", user: 17850, amount: 1.5, tags: ["a", { b: "]}" }] },
  { user: "17850", dt: "2026-01-02", amount: null },
  { dt: "2026-01-03", user: 'é"\n😀', amount: 20 },
];
const ROWS = [
  ["2026-01-01", "17850", "1.5"],
  ["2026-01-02", "17850", null],
  ["2026-01-03", 'é"\n😀', "20.0"],
];
const LINES = OBJECTS.map((object) => JSON.stringify(object)).join("\n");
const json = (text) => file(text, "events.json");

function* refilled() {
  const row = {};
  for (const object of OBJECTS) yield Object.assign(row, object);
}

test.each(
  Object.entries({
    "JSON Lines": () => json(LINES),
    "CRLF, blank lines and a byte-order mark": () => json(`\ufeff${LINES.replaceAll("\n", "\r\n\r\n")}`),
    array: () => json(JSON.stringify(OBJECTS)),
    "indented array": () => json(JSON.stringify(OBJECTS, null, 2)),
    "indented objects": () => json(OBJECTS.map((object) => JSON.stringify(object, null, 2)).join("\n")),
    "zipped stream": () => trickle(gzipSync(LINES)),
    "web stream": () => new Blob([LINES]).stream(),
    bytes: () => new TextEncoder().encode(LINES),
    objects: () => OBJECTS,
    "one object, filled again": refilled,
    "objects that arrive": async function* () {
      yield* OBJECTS;
    },
  }),
)("%s", async (_, source) => {
  const read = await readAll(source(), { columns: ["dt", "user", "amount"] });
  expect(read).toMatchObject({ names: ["dt", "user", "amount", "tags"], rows: ROWS });
});

describe.each([
  ["JSON", (objects) => json(objects.map((object) => JSON.stringify(object)).join("\n"))],
  ["objects", (objects) => objects],
])("in %s", (_, source) => {
  test("strings of digits stay text, unless they are a measure", async () => {
    const rows = [{ zip: "10001", price: "1.10", on: true }];
    const { types } = await readAll(source(rows), { columns: ["zip", { name: "price", role: "measure" }, "on"] });
    expect(types).toEqual(["text", "decimal(3,2)", "boolean"]);
  });

  test("a key may come late, but a name that never comes is refused", async () => {
    const rows = [...Array.from({ length: 9000 }, () => ({ first: 1 })), { " Late": 2 }];
    expect((await readAll(source(rows), { columns: ["late"] })).rows.slice(-2)).toEqual([[null], ["2"]]);
    await expect(readAll(source(rows), { columns: ["frist"] })).rejects.toThrow('Did you mean "first"');
    expect((await readAll(source(rows), { columns: [{ name: "gone", known: true }] })).types).toEqual(["unknown"]);
  });

  test("a value that cannot be an exact id makes a bad row", async () => {
    const rows = [{ id: 1 }, { id: "\ud800" }, { id: 1e21 }, 5, { id: "1e30x" }];
    const result = await readAll(source(rows), { columns: asText("id"), maxBadRows: 5 });
    expect(result.rows.flat()).toEqual(["1", "1e30x"]);
    expect(result.badRows.map(({ line, reason }) => `${line} ${reason}`).join("\n")).toMatch(
      /^2 .*surrogate.*\n3 .*too large to be exact.*\n4 .*object/,
    );
  });
});

test("a whole number is its digits, however it is written", async () => {
  const numbers = ["17850", "17850.0", "1.785E4", "-0.0", "9007199254740993", "123456789012345678901234567890"];
  const { rows } = await readAll(json(numbers.map((id) => `{"id":${id}}`).join("\n")), { columns: asText("id") });
  expect(rows.flat()).toEqual(["17850", "17850", "17850", "0", ...numbers.slice(4)]);
  await expect(readAll(json('{"id":9007199254740992.0}'), { columns: asText("id") })).rejects.toThrow("too large");
  await expect(readAll([{ id: 2 ** 53 }], { columns: asText("id") })).rejects.toThrow("row 1");
});

test("objects may hold dates, bigints, bytes and any name", async () => {
  const row = { at: new Date(0), big: 2n ** 62n, bytes: new Uint8Array([255, 1]), ["__proto__"]: "x" };
  const { rows } = await readAll([row], { zone: "Asia/Tokyo" });
  expect(rows).toEqual([["1970-01-01 00:00:00", "4611686018427387904", "\\xff01", "x"]]);
  await expect(readAll("events.csv")).rejects.toThrow("fileSource");
  expect((await readAll([[{ a: 1 }], file("a\n2\n")])).rows.flat()).toEqual(["1", "2"]);
});

test.each([
  ['[{"a":1},\n{"a":2}', /ends too soon/],
  ['[{"a":1},\n{"a":', /line 2/],
  ['[{"a":1}\n{"a":2}]', /line 2: The row is no JSON object/],
  ['[{"a":1}]\n{"a":2}', /line 2: The JSON goes on after its end/],
  ["[1,2]", /line 1: The row is no JSON object/],
  [`[{"a":1,"b":${"[".repeat(5000)}${"]".repeat(5000)}}]`, /line 1/],
])("refuses broken array %#, however many bad rows are allowed", async (text, message) => {
  await expect(readAll(json(text), { columns: ["a"], maxBadRows: 9 })).rejects.toThrow(message);
});

test("agrees with JSON.parse on random and damaged lines, across windows and splits", async () => {
  const random = seeded(11);
  const text = () =>
    Array.from({ length: random.below(5) }, () =>
      random.pick(['"', "\\", "é", "😀", "\n", "\u0001", "0123456789"]),
    ).join("");
  const value = () => random.pick([text, text, () => random.below(1e6) - 500, () => null, () => random.chance(0.5)])();
  const isObject = (line) => {
    try {
      return JSON.parse(line).constructor === Object;
    } catch {
      return false;
    }
  };
  for (let round = 0; round < 100; round++) {
    const lines = Array.from({ length: 40 }, (_, index) => {
      const entries = [
        ["a", value()],
        ["b", value()],
        ["other", [{ x: value() }, 1.5e-9, {}]],
      ];
      const object = Object.fromEntries(entries.filter(() => random.chance(0.8)).sort(() => random.unit() - 0.5));
      let line = JSON.stringify(object, null, random.below(2)).replaceAll("\n", " ");
      if (random.chance(0.5))
        line = line.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
      return index && random.chance(0.1) ? [...line].slice(0, 1 + random.below([...line].length - 1)).join("") : line;
    });
    const { rows, badRows } = await readAll(json(lines.join("\n")), {
      columns: asText("a", "b"),
      memoryBytes: 16 * (16 + random.below(200)),
      splitBytes: 50 + random.below(900),
      maxBadRows: 40,
    });
    const objects = lines.filter(isObject).map((line) => JSON.parse(line));
    expect(rows).toEqual(objects.map(({ a, b }) => [a?.toString() ?? null, b?.toString() ?? null]));
    expect(badRows.map((row) => row.line)).toEqual(lines.flatMap((line, index) => (isObject(line) ? [] : index + 1)));
  }
});

test("a file that is named as JSON is never taken for CSV", async () => {
  const read = readAll(file('// exported\n{"a":1,"b":2}\n', "events.jsonl"));
  await expect(read).rejects.toThrow("line 1: The row is no JSON object");
});

test("Python's NaN is named", async () => {
  await expect(readAll(file('{"a":1}\n{"a": Infinity}\n'))).rejects.toThrow(/line 2: .*JSON has no NaN/);
  for (const text of ['{"a":NaN,"b":2}\n{"a":1,"b": NaN}\n', '[{"a":NaN,"b":2},{"a":1,"b": NaN}]']) {
    expect((await readAll(file(text), { columns: ["a", "b"] })).rows).toEqual([
      [null, "2"],
      ["1", null],
    ]);
  }
});
