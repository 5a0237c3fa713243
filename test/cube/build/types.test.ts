import { describe, expect, it } from "vitest";
import { open } from "../../../src/database/index.ts";
import { rowsOf } from "./events.ts";

/** Builds from files that each become a batch, the first of which is longer than the sample. */
async function cubeOf(model, early, ...late) {
  const db = await open();
  const files = [`${early}\n`.repeat(25_000), ...late].map((lines) => new Blob([`x,n\n${lines}`]));
  await db.build(files, {
    model: { name: "t", time: null, dimensions: ["x"], distinct: [], measures: ["n"], ...model },
  });
  return db;
}

const COUNTS = "select x, count(*) from t group by 1 order by 1";

describe("a late row that contradicts the inferred type", () => {
  it("turns an integer dimension into text", async () => {
    const db = await cubeOf({}, "85123,1", "85123A,1\n");
    expect(await rowsOf(db, COUNTS)).toEqual([
      ["85123", 25_000],
      ["85123A", 1],
    ]);
  });

  it("keeps each spelling of the numbers that become text", async () => {
    const db = await cubeOf({}, "15,1", "1.50,1\nNA,1\n", "abc,1\n");
    expect(await rowsOf(db, COUNTS)).toEqual([
      ["1.50", 1],
      ["15", 25_000],
      ["NA", 1],
      ["abc", 1],
    ]);
  });

  it("widens integers to decimals", async () => {
    const db = await cubeOf({}, "1,3", "2.5,0.25\n", "1.00,0.5\n");
    expect(await rowsOf(db, "select x, sum(n) from t group by 1 order by 1")).toEqual([
      [1, 75_000.5],
      [2.5, 0.25],
    ]);
  });

  it("types a column that was empty", async () => {
    const db = await cubeOf({ dimensions: ["x", "n"], measures: [] }, "a,", "b,7\n");
    expect(await rowsOf(db, "select x, n from t group by 1, 2 order by 1")).toEqual([
      ["a", null],
      ["b", 7],
    ]);
  });

  it("widens a time column from dates to timestamps", async () => {
    const db = await cubeOf(
      { time: "x", dimensions: [] },
      "2026-01-01,1",
      "2026-01-01 23:59:59,1\n1969-12-31 10:00:00,1\n",
    );
    expect(await rowsOf(db, "select x::date, count(*) from t group by 1 order by 1")).toEqual([
      ["1969-12-31", 1],
      ["2026-01-01", 25_001],
    ]);
  });

  it("decides what a formula means on the early rows too", async () => {
    const model = { dimensions: [], where: "x <> 'test'", computed: { size: "length(x) * n" }, measures: ["size"] };
    const db = await cubeOf(model, "1.50,2", "test,1\nab,0.5\n");
    expect(await rowsOf(db, "select count(*), sum(size) from t")).toEqual([[25_001, 200_001]]);
  });

  it("is pointed out when it breaks a formula", async () => {
    const building = cubeOf({ dimensions: [], computed: { twice: "x * 2" }, measures: ["twice"] }, "1,1", "one,1\n");
    await expect(building).rejects.toThrow(/"x" began as integer, but later rows hold text/);
  });

  it("is refused if a whole number would lose digits", async () => {
    await expect(cubeOf({}, "a,9007199254740993", "a,1e300\n")).rejects.toThrow(/9007199254740993/);
  });
});
