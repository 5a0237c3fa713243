import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { LOG_MODEL, refusal, rowsOfDay } from "../support/daily-log.ts";
import { seeded } from "../support/random.ts";

const NOISE = ['"', '""', ",", "\r", "\\", "{", "}", "[", " ", "\0", "\ufeff", "x", ":"];
const SPELLINGS = {
  jsonl: (user) => JSON.stringify({ dt: "2024-01-01", user_id: user, country: "a, b", amount: 1 }),
  csv: (user) => `2024-01-01,${user},"a, b",1`,
};

test.each(["jsonl", "csv"].flatMap((format) => [1, 2, 3].map((seed) => [format, seed])))(
  "in %s, each mangled line is counted or handed over, and each sound one is counted (%i)",
  async (format, seed) => {
    const random = seeded(seed);
    const mangle = (line, at = random.below(line.length + 1)) =>
      random.chance(0.2)
        ? `${line.slice(0, at)}~`
        : line.slice(0, at) + NOISE[random.below(NOISE.length)] + line.slice(at + random.below(2));
    const sound = Array.from({ length: 1200 }, (_, i) => SPELLINGS[format](`u${i}`));
    const lines = sound.map((line, i) => (i % 4 === 3 ? mangle(line) : line));
    const db = await open();
    await db.build(rowsOfDay(0), { model: LOG_MODEL });
    const columns = format === "csv" ? ["dt", "user_id", "country", "amount"] : undefined;
    const { rows, badRows } = await db.stream(lines, { format, columns });
    expect(badRows.map(({ row }) => row)).toEqual(badRows.map(({ line }) => lines[line - 1]));
    expect(badRows.filter(({ line }) => line % 4 > 0)).toEqual([]);
    expect(rows + badRows.length).toBe(lines.length);
  },
);

test("lines that end in a carriage return alone, and dates that no row settles, are refused", async () => {
  const db = await open();
  await expect(db.stream([Buffer.from("dt,user_id\r2024-01-01,a\r")])).rejects.toMatchObject(
    refusal("UNSUPPORTED", "carriage"),
  );
  const lines = ["dt,user_id,country,amount", ...Array(100).fill("01/02/2024,a,x,1")];
  await expect(db.stream(lines, { model: LOG_MODEL })).rejects.toMatchObject(refusal("INVALID_INPUT", "--date-order"));
  expect(await db.stream(lines, { model: LOG_MODEL, dateOrder: "dmy" })).toMatchObject({ rows: 100 });
  expect(await db.stream(lines)).toMatchObject({ rows: 100 });
});
