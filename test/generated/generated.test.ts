import { expect, test } from "vitest";
import { compareOnTable } from "./compare.ts";

test.each([1, 2, 3, 4, 5, 6, 7, 8])("60 generated queries on table %i agree with DuckDB", async (seed) => {
  expect((await compareOnTable(seed, 60)).failures).toEqual([]);
});
