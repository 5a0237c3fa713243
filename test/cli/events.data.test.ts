import { join } from "node:path";
import { expect, test } from "vitest";
import { queryRows, succeed } from "../support/cli.ts";
import { dataPath, expectedAnswers } from "../support/shared-data.ts";
import { temporaryFolder } from "../support/stores.ts";

const byKey = (rows) => Object.fromEntries(rows.map(({ key, n }) => [key, n]));

test.each([
  ["online-retail", "InvoiceDate"],
  ["cdnow", "date"],
])("%s gives the known counts, as a file and as a store with an inferred model", async (name, time) => {
  const expected = expectedAnswers()[name];
  const [file, store] = [dataPath(`events/${name}.csv.gz`), join(temporaryFolder(), "store")];
  const users = `count(distinct ${expected.user})`;
  await succeed(["build", store, file]);
  for (const place of [file, store]) {
    const months = await queryRows(
      place,
      `select date_trunc('month', ${time})::date as key, ${users} as n from "${name}" group by 1 order by 1`,
    );
    expect(byKey(months.map(({ key, n }) => ({ key: key.slice(0, 7), n })))).toEqual(expected.by_month);
    expect(await queryRows(place, `select ${users} as n from "${name}"`)).toEqual([{ n: expected.distinct_users }]);
    const daily = `select sum(n) as n from (select ${users} as n from "${name}" group by ${time}::date) days`;
    expect(await queryRows(place, daily)).toEqual([{ n: expected.sum_of_daily_distinct }]);
  }
});

test.each([
  [
    "online-retail.csv.gz",
    {
      time: "InvoiceDate",
      dimensions: ["StockCode", "Description", "Country"],
      distinct: ["InvoiceNo", "CustomerID"],
      measures: ["Quantity", "UnitPrice"],
    },
  ],
  [
    "cdnow.csv.gz",
    { time: "date", dimensions: [], distinct: ["customer_id"], measures: ["number_of_cds", "dollar_value"] },
  ],
  [
    "flights-20k.json.gz",
    { time: "date", dimensions: ["origin", "destination"], distinct: [], measures: ["delay", "distance"] },
  ],
  [
    "birdstrikes.csv.gz",
    {
      time: "Flight Date",
      distinct: [],
      measures: ["Cost Other", "Cost Repair", "Cost Total $", "Speed IAS in knots"],
    },
  ],
])("the model inferred from %s is sensible", async (file, model) => {
  const { stdout, stderr } = await succeed(["init", dataPath(`events/${file}`)]);
  expect(JSON.parse(stdout)).toMatchObject(model);
  expect([JSON.parse(stdout).types, stderr]).toEqual([undefined, ""]);
});
