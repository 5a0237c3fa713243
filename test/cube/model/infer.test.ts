import { expect, test } from "vitest";
import { userColumn } from "../../../src/cube/model/inference/user-column.ts";
import { inferModel, planCube } from "../../../src/database/index.ts";
import { csvFile, refusal } from "../../support/daily-log.ts";
import { seeded } from "../../support/random.ts";

const random = seeded(1);
const table = (rows, makeRow) =>
  csvFile(
    Array.from({ length: rows }, (_, i) => makeRow(i)),
    "log.2026.csv",
  );

const LOG = table(3000, (i) => ({
  birthday: "1990-05-01",
  dt: `2026-01-0${1 + (i % 9)}`,
  user_id: `u${random.below(900)}`,
  CustomerID: 17850 + random.below(50),
  pay_user_id: i % 20 === 0 ? `u${i}` : "",
  country_id: random.below(12),
  city: `city ${random.below(400)}`,
  token: random.uint32().toString(36),
  comment: `note number ${i}`,
  http_status: random.pick([200, 404]),
  d7: random.below(5),
  quantity: random.below(5),
  price: (random.below(10000) / 100).toFixed(2),
  received: "2026-01-01 10:00:00",
}));

test("gives each column the role that its name and values suggest", async () => {
  const { model, leftOut, inferred } = await inferModel(LOG);
  expect(model).toEqual({
    name: "log",
    time: "dt",
    dimensions: ["birthday", "country_id", "city", "http_status", "d7"],
    distinct: ["user_id", "CustomerID", { column: "pay_user_id", dictionary: "user_id" }],
    measures: ["quantity", "price"],
    details: ["token", "comment", "received"],
  });
  expect([leftOut, inferred]).toEqual([[], true]);
});

test("infers only what is left out, and makes no dimension of an id that was not chosen", async () => {
  const { model } = await inferModel(LOG, { distinct: ["USER_ID"], measures: ["price"], time: null });
  expect(model).toMatchObject({ time: null, distinct: ["user_id"], measures: ["price"] });
  expect(model.dimensions).toEqual(["birthday", "dt", "country_id", "city", "http_status", "d7"]);
  expect(model.details).toEqual(expect.arrayContaining(["pay_user_id", "token", "quantity"]));
});

test("takes an epoch for the time only under a name that says so", async () => {
  const timeOf = async (name) => (await inferModel(table(5, (i) => ({ [name]: 1767225600 + i, user: i })))).model.time;
  expect([await timeOf("event_ts"), await timeOf("bytes")]).toEqual(["event_ts", null]);
});

const NOON = "2026-01-01 12:00:00";
const uuid = (n) => `${n.toString(16).padStart(8, "0")}-1b9d-4bcd-9b2d-ab8dfbbd4bed`;

test.each([
  ["visitorid", 3000, () => random.below(900), "distinct"],
  ["paid", 3000, () => random.below(900), "measures"],
  ["order_number", 3000, (i) => i >> 1, "distinct"],
  ["imei", 3000, () => 861234567890000 + random.below(900), "distinct"],
  ["user", 3000, () => `u${random.below(60)}`, "distinct"],
  ["user.name", 3000, () => `u${random.below(60)}`, "distinct"],
  ["user.plan_name", 3000, () => `p${random.below(60)}`, "dimensions"],
  ["user.$binary.base64", 3000, () => `${random.below(60)}Qw==`, "distinct"],
  ["handle", 3000, () => uuid(random.below(500)), "distinct"],
  ["campaign_id", 3000, () => random.below(300), "dimensions"],
  ["item_id", 3000, (i) => i >> 1, "distinct"],
  ["store", 3000, () => random.below(400), "dimensions"],
  ["country_id", 50, () => random.below(5), "dimensions"],
  ["device", 50, () => random.pick(["ios", "web"]), "dimensions"],
  ["device", 50, (i) => `d${i}`, "distinct"],
  ["is_new_user", 5, () => random.below(2), "dimensions"],
  ["new_customer", 50, () => random.pick(["yes", "no"]), "dimensions"],
  ["price_per_user", 50, () => random.below(999) / 10, "measures"],
  ["message", 300, (i) => `cannot load page ${i}`, undefined],
  ["event_id", 3000, uuid, undefined],
  ["event_id", 3000, (i) => uuid(i >> 1), "distinct"],
])("%s in %i rows goes where its name and values suggest", async (name, rows, spell, role) => {
  const { model } = await inferModel(table(rows, (i) => ({ account_id: i, [name]: spell(i) })));
  expect(["dimensions", "distinct", "measures"].find((list) => model[list].includes(name))).toBe(role);
});

test("keeps every column of a product log and of a table of users, and suggests a key", async () => {
  const log = table(3000, (i) => ({
    messageId: uuid(i - (i % 50 === 1)),
    ts: NOON,
    sent_at: NOON,
    user_id: i % 3 ? `u${i % 700}` : "",
    session_id: `s${i >> 3}`,
    url: `https://shop.example/p/${i % 300}`,
    tags: `[${i % 3}]`,
  }));
  expect(await inferModel(log)).toMatchObject({
    model: { dimensions: [], distinct: ["user_id", "session_id"], details: ["messageId", "sent_at", "url", "tags"] },
    leftOut: [],
    suggestedKey: "messageId",
  });
  expect((await inferModel(log, { key: "messageId" })).suggestedKey).toBeUndefined();
  expect((await inferModel(log, { rows: false })).leftOut).toEqual(["messageId", "sent_at", "url", "tags"]);
  expect((await inferModel(table(5, (i) => ({ ts: NOON, uuid: uuid(i) })))).suggestedKey).toBeUndefined();
  const users = table(500, (i) => ({ user_id: i, name: `Name ${i}`, plan: `p${i % 3}` }));
  expect((await inferModel(users)).model).toMatchObject({ dimensions: ["plan"], details: ["name"] });
});

test("a model that lists its dimensions gets no details", async () => {
  const { model, leftOut } = await inferModel(LOG, { dimensions: ["city"] });
  expect([model.details, leftOut.includes("comment")]).toEqual([undefined, true]);
});

test("rare columns do not crowd out common ones", async () => {
  const rare = (row) => Array.from({ length: 400 }, (_, c) => [`k${c}`, row === c ? "x" : ""]);
  const wide = table(400, (row) => ({ ...Object.fromEntries(rare(row)), user: row, city: `c${row % 50}` }));
  const { model, leftOut } = await inferModel(wide);
  expect([model.dimensions.length, model.dimensions.includes("city")]).toEqual([16, true]);
  expect(model.details.length + leftOut.length).toBe(385);
});

test.each([
  [["InvoiceNo", "CustomerID"], "CustomerID"],
  [["user_agent_id", "visitor_id"], "visitor_id"],
  [["session_id", "anonymous_id", "pay_user_id", "user_id"], "user_id"],
  [["properties.$insert_id", "properties.$device_id", "properties.distinct_id"], "properties.distinct_id"],
  [["order.id", "user.id"], "user.id"],
  [["customer", "customer_id"], "customer_id"],
  [["username", "user_name", "user_id"], "user_id"],
  [["target_user_id", "_id", "user_name"], "user_name"],
  [["user_id?", "session_id", "user_pseudo_id"], "user_pseudo_id"],
  [["order_id", "user_id?"], "user_id"],
  [["session_id", "handle"], "handle"],
  [["website_id", "order_id", "session_id"], "session_id"],
  [["account_id", "profile_id"], "profile_id"],
  [["id_order", "idvisitor"], "idvisitor"],
  [["Rechnungsnummer", "Kundennummer"], "Kundennummer"],
  [["customer_user_id!", "tracker_id"], "tracker_id"],
])("the user among %j is %s", (names, user) => {
  const distinct = names.map((name) => ({
    column: name.replace(/[?!]/, ""),
    scope: "global",
    sparse: name.endsWith("!") ? "empty" : name.endsWith("?"),
  }));
  expect(userColumn({ distinct })).toBe(user);
});

test("a row's id is counted where nothing else is", async () => {
  expect((await inferModel(table(3000, (id) => ({ id, plan: "pro" })))).model.distinct).toEqual(["id"]);
});

test.each([
  [{ signup_date: "2025-01-01", timestamp: 1767225600000 }, "timestamp"],
  [{ updated_at: "2026-01-02 10:00:00", created_at: "2026-01-01 10:00:00" }, "created_at"],
  [{ eventtime: 1767225600 }, "eventtime"],
  [{ signup_date: "2025-01-01" }, "signup_date"],
  [{ client_event_time: NOON, server_upload_time: NOON, event_time: NOON }, "event_time"],
  [{ sentAt: NOON, originalTimestamp: NOON, receivedAt: NOON, timestamp: NOON }, "timestamp"],
  [{ client_ts: NOON, received_at: NOON }, "received_at"],
  [{ event_date: "2026-01-01", event_timestamp: 1767225600000000 }, "event_timestamp"],
  [{ "user.created_at": NOON, "props.processing_time_ms": 1767225600000, "props.time": 1767225600 }, "props.time"],
  [{ ts_ms: 1767225600000, "source.ts_ms": 1767225600000, "after.created_at": 1767225600000000 }, "after.created_at"],
  [{ ts_ms: 1767225600000, "after.updated_at": NOON, "after.signup_date": NOON }, "ts_ms"],
  [{ _emitted_at: 1767225600000, time_extracted: NOON, "record.occurred_at": NOON }, "record.occurred_at"],
  [{ paid_at: NOON, invoice_date: "2026-01-01" }, "invoice_date"],
  [{ closed_at: NOON, cancelled_at: NOON, created_at: NOON }, "created_at"],
  [{ "createdAt.seconds": 1767225600, "createdAt.nanos": 0 }, "createdAt.seconds"],
])("the time of %j is %s", async (row, time) => {
  expect((await inferModel(table(5, (user) => ({ ...row, user })))).model.time).toBe(time);
});

test("an instant that every row has is the export's, and a date that every row has is its day", async () => {
  const timeOf = async (makeRow) => (await inferModel(table(30, makeRow))).model.time;
  expect(await timeOf((i) => ({ run_at: NOON, order_date: `2026-01-0${1 + (i % 9)}` }))).toBe("order_date");
  expect(await timeOf((i) => ({ renewal_date: `2026-02-0${1 + (i % 9)}`, dt: "2026-01-01" }))).toBe("dt");
});

test.each([
  ["clicks-2026-01-03.csv", "clicks"],
  ["clicks20260103_07.csv", "clicks"],
  ["2026-01-03.csv", "events"],
  ["flights-20k.csv", "flights-20k"],
  ["sales_2026.csv", "sales_2026"],
])("the cube of %s is called %s", async (file, name) => {
  expect((await inferModel(csvFile([{ user: "a" }], file))).model.name).toBe(name);
});

test("reads Chinese names", async () => {
  const { model } = await inferModel(table(5, (i) => ({ 日期: "2026-01-01", 用户ID: i, 城市: "北京", 金额: i })));
  expect(model).toMatchObject({ time: "日期", dimensions: ["城市"], distinct: ["用户ID"], measures: ["金额"] });
});

test("keeps the 63 dimensions with the fewest values", async () => {
  const wide = table(80, (row) =>
    Object.fromEntries(Array.from({ length: 70 }, (_, c) => [`c${c}`, `v${row % (70 - c)}`])),
  );
  const { model } = await inferModel(wide);
  expect([model.dimensions.length, model.details]).toEqual([63, ["c0", "c1", "c2", "c3", "c4", "c5", "c6"]]);
});

test("a printed model infers nothing and prints as itself", async () => {
  const source = [{ name: "city 1", region: "north", size: 3 }];
  const given = {
    name: "log",
    time: { column: "received", grain: "hour", zone: "Asia/Tokyo" },
    computed: { total: "Quantity * price" },
    measures: ["total"],
    where: "http_status = 200",
    types: { price: "decimal(9,2)" },
    lookups: [{ name: "cities", source, on: { CITY: "name" }, derived: ["region"] }],
    groups: [{ mandatory: ["received"], hierarchies: [["country_id", "city"]] }],
    retention: { days: 30 },
  };
  const { model } = await inferModel(LOG, { model: given });
  expect(model.lookups).toEqual([{ name: "cities", on: { city: "name" }, derived: ["region"] }]);
  const again = await inferModel(LOG, { model: { ...model, lookups: [{ ...model.lookups[0], source }] } });
  expect([again.model, again.inferred]).toEqual([model, false]);
});

test("a plan with no data cannot infer dimensions", async () => {
  await expect(planCube(undefined, { model: { name: "log" } })).rejects.toMatchObject(
    refusal("INVALID_MODEL", "no data to infer"),
  );
});

const CITIES = { name: "cities", source: [{ name: "a", region: "b" }], on: { city: "name" } };

test.each([
  [{ dimensions: ["citty"] }, 'dimensions names "citty", and there is no such column. Did you mean "city"?'],
  [{ distinct: ["zzzzzzzzzzzzzzzz"] }, "The columns are birthday, dt, user_id"],
  [{ computed: { tax: "prize * 2" } }, 'computed.tax names "prize"'],
  [{ computed: { Price: "1" } }, "computed.Price has the name of a column of the input"],
  [{ where: "contry_id = 1" }, 'Did you mean "country_id"?'],
  [{ distinct: ["user_id", "USER_ID"] }, 'names "user_id" twice'],
  [{ time: "dt", types: { dt: "text" } }, "the time column is a date or a timestamp"],
  [{ measures: ["price"], types: { price: "text" } }, "a measure is an integer"],
  [{ measures: ["price"], distinct: ["price"] }, "both a distinct column and a measure"],
  [{ distinct: [{ column: "d7", scope: "local" }], types: { d7: "uint32" } }, "uint32 ids need none"],
  [{ cuboids: [["price"]] }, 'cuboids[0] names "price", which is not a dimension'],
  [{ lookups: [{ ...CITIES, on: { city: "nmae" } }] }, 'Did you mean "name"?'],
  [{ lookups: [{ ...CITIES, derived: ["region"] }], dimensions: [] }, 'needs its key "city" to be a dimension'],
  [{ lookups: [{ ...CITIES, source: undefined }] }, "lookups[0] has no rows"],
  [{ lookups: [CITIES, CITIES] }, "as another table's is"],
])("refuses %j", async (model, message) => {
  await expect(inferModel(LOG, { model: { name: "log", ...model } })).rejects.toMatchObject(
    refusal("INVALID_MODEL", message),
  );
});
