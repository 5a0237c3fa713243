import { expect, test } from "vitest";
import { open } from "../../src/database/index.ts";
import { expectedAnswers, readData } from "../support/shared-data.ts";

test.each([
  ["online-retail", "InvoiceDate"],
  ["cdnow", "date"],
])("monthly retention and users of %s are the known ones", async (name, time) => {
  const expected = expectedAnswers()[name];
  const db = await open();
  const model = { name, time, dimensions: [], measures: [], distinct: [expected.user] };
  await db.build(new Blob([readData(`events/${name}.csv.gz`)]), { model });

  const triangle = (await db.retention({ period: "month" })).rows;
  const firstCohort = triangle.filter(({ cohort }) => cohort === triangle[0].cohort);
  expect(firstCohort.map(({ users }) => users)).toEqual(Object.values(expected.retained_from_first_month));

  const months = (await db.rolling({ period: "month" })).rows;
  expect(Object.fromEntries(months.map(({ period, active }) => [period.slice(0, 7), active]))).toEqual(
    expected.by_month,
  );
  expect(months.at(-1).cumulative).toBe(expected.distinct_users);
  expect((await db.members()).size).toBe(expected.distinct_users);
});
