import { expect, test } from "vitest";
import { MODEL_JSON_SCHEMA } from "../../../scripts/package/model-json-schema.ts";
import { validateModel } from "../../../src/cube/model/validate.ts";

const FULL = {
  $schema: "./model.schema.json",
  name: "events",
  time: { column: "ts", grain: "hour", zone: "Europe/Madrid" },
  dimensions: ["country", "city"],
  distinct: ["user_id", { column: "pay_user_id", dictionary: "user_id" }, { column: "visit_id", scope: "local" }],
  measures: ["amount"],
  details: ["url"],
  rows: true,
  key: "event_id",
  computed: { tax: "amount * 0.2" },
  where: "event <> 'test'",
  types: { amount: "decimal(9,2)" },
  lookups: [{ name: "cities", file: "cities.csv", on: { city: "name" }, derived: ["region"] }],
  groups: [{ includes: [], mandatory: [], hierarchies: [[]], joints: [[]], maxDimensions: 3 }],
  cuboids: [["ts", "country"]],
  retention: { days: 90 },
  merge: { spans: [7, 28], recentDays: 3 },
};

test("takes a model with every setting, and one with only a name", () => {
  expect(validateModel(FULL)).toBe(FULL);
  expect(validateModel({ name: "t", time: null })).toEqual({ name: "t", time: null });
});

test.each([
  [{}, "In the model, name is missing."],
  ["events", 'The model is "events". Give an object'],
  [{ nmae: "t" }, 'nmae is not a setting. Did you mean "name"?'],
  [{ name: "t", dimension: [] }, 'Did you mean "dimensions"?'],
  [{ name: "t", dimensions: "a,b" }, 'dimensions is "a,b". Give a list'],
  [{ name: "t", dimensions: ["a", 7] }, "dimensions[1] is 7. Give a column's name."],
  [
    { name: "t", dimensions: Array.from({ length: 64 }, (_, i) => `d${i}`) },
    "lists 64 columns, and a cube has at most 63",
  ],
  [{ name: "t", time: { column: "ts", grain: "week" } }, 'time.grain is "week". Give one of day, hour, minute.'],
  [{ name: "t", time: { column: "ts", zone: "Mars/Base" } }, 'time.zone is "Mars/Base", which is no time zone'],
  [{ name: "t", time: 5 }, "time is 5. Give a column's name, or an object"],
  [
    { name: "t", distinct: [{ column: "u", scpoe: "local" }] },
    'distinct[0].scpoe is not a setting. Did you mean "scope"?',
  ],
  [{ name: "t", distinct: [{ dictionary: "u" }] }, "distinct[0].column is missing."],
  [{ name: "t", types: { amount: "decimal(39,2)" } }, "up to 38 digits"],
  [{ name: "t", lookups: [{ name: "c", on: {} }] }, "lookups[0].on is empty"],
  [{ name: "t", retention: { days: 0 } }, "retention.days is 0. Give a whole number of 1 or more."],
  [{ name: "t", merge: { spans: [7, 30] } }, "a multiple of the one before"],
])("refuses %j", (model, message) => {
  expect(() => validateModel(model)).toThrow(
    expect.objectContaining({ code: "INVALID_MODEL", message: expect.stringContaining(message) }),
  );
});

test("the JSON Schema offers every setting, each with a description, and no other", () => {
  const { properties, required, additionalProperties } = MODEL_JSON_SCHEMA;
  expect(Object.keys(properties)).toEqual(Object.keys(FULL));
  expect(Object.keys(properties).filter((key) => !properties[key].description)).toEqual(["$schema"]);
  expect([required, additionalProperties, properties.dimensions.maxItems]).toEqual([["name"], false, 63]);
});
