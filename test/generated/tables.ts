// Seeded tables with awkward values, and the models that cube them.
export const TEXTS = [
  "",
  " ",
  "a",
  "A",
  "ab",
  " ab ",
  "a%b",
  "a_b",
  "it's",
  "é",
  "ßİΣ",
  "Éa",
  "北京",
  "\uff5e",
  "\u{1f600}",
  "0",
  "NULL",
];
export const EVENTS = ["view", "cart", "buy"];
const CITIES = ["Lyon", "Nice", "Lille", "北京", ""];
const HUGE = [2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n, 2n ** 53n + 1n, -(2n ** 53n) - 1n, 2n ** 32n + 1n, 0n, 1n, -1n];
const FIRST_DAYS = ["2023-12-25", "2024-02-20", "1969-12-24", "2026-03-25", "2299-12-28"];
const USER_IDS = {
  text: (n) => ["", "7", "007", "用户", "\u{1f600}"][n] ?? `u${n}`,
  words: (n) => ["7", "007", "用户", "\u{1f600}"][n] ?? `u${n}`,
  integer: (n) => HUGE[n] ?? BigInt(n * 1000 - 20_000),
  uint32: (n) => [0, 4294967295, 65536][n] ?? n * 40_000,
};
const DIMENSIONS = ["dt", "ts", "Country", "city", "event", "渠道", "level", "price", "code", "paid", "shop"];

export const LOOKUP_TYPES = { name: "text", region: "text", size: "integer" };

function decimal(digits, scale) {
  const text = String(digits < 0 ? -digits : digits).padStart(scale + 1, "0");
  return `${digits < 0 ? "-" : ""}${text.slice(0, -scale)}.${text.slice(-scale)}`;
}

export function makeTable(random) {
  const { below, chance, pick } = random;
  const nulls = pick([0, 0.05, 0.3]);
  const maybe = (value) => (chance(nulls) ? null : value);
  const some = (items, share) => items.filter((_, i) => i === 0 || chance(share));
  const two = (limit) => String(below(limit)).padStart(2, "0");

  const first = Date.parse(pick(FIRST_DAYS));
  const offsets = some([...Array(45).keys()], pick([0.1, 0.3]));
  const days = offsets.map((offset) => new Date(first + offset * 86_400_000).toISOString().slice(0, 10));
  const idKind = pick(["text", "words", "integer", "uint32"]);
  const idType = idKind === "words" ? "text" : idKind;
  const users = Array.from({ length: pick([6, 40, 300]) }, (_, n) => USER_IDS[idKind](n));
  const countries = some(TEXTS, 0.6);

  const rows = Array.from({ length: pick([3, 60, 250, 600]) }, () => {
    const dt = chance(nulls / 5) ? null : pick(days);
    const event = pick(EVENTS);
    return {
      dt,
      ts: dt && `${dt} ${pick(["00:00:00", "23:59:59.999999", `${two(24)}:${two(60)}:${two(60)}`])}`,
      Country: maybe(pick(countries)),
      city: maybe(pick([...CITIES, "Atlantis"])),
      event,
      渠道: maybe(pick(["搜索", "广告"])),
      level: maybe(below(9) - 3),
      price: maybe(pick(["-2.50", "0.00", "0.05", "1.25", "19.99", "100.00"])),
      code: maybe(pick(HUGE)),
      paid: maybe(chance(0.5)),
      shop: maybe(`s${below(5)}`),
      user_id: event === "buy" ? pick(users) : maybe(pick(users)),
      payer: event === "buy" ? maybe(pick(users)) : null,
      device: maybe(`d${below(50)}`),
      amount: maybe(decimal(chance(0.05) ? pick([1n, -1n]) * (10n ** 18n - 1n) : below(20_000) - 5000, 2)),
      quantity: maybe(below(12) - 2),
      bytes: maybe(chance(0.3) ? pick(HUGE) : BigInt(below(1000))),
      // Eighths add up exactly in any order.
      weight: maybe((below(400) - 100) / 8),
    };
  });

  const types = {
    ...Object.fromEntries(Object.keys(rows[0]).map((name) => [name, "text"])),
    dt: "date",
    ts: "timestamp",
    level: "integer",
    price: "decimal(5,2)",
    code: "integer",
    paid: "boolean",
    user_id: idType,
    payer: idType,
    amount: "decimal(18,2)",
    quantity: "integer",
    bytes: "integer",
    weight: "double",
  };
  const cities = some(CITIES, 0.8).map((name) => ({ name, region: maybe(pick(TEXTS)), size: below(4) }));
  const grain = pick([undefined, undefined, "day", "hour", "minute"]);
  const model = {
    name: "events",
    time: grain ? { column: "ts", grain } : pick(["dt", "dt", null]),
    dimensions: DIMENSIONS,
    distinct: ["user_id", idType === "uint32" ? "payer" : { column: "payer", dictionary: "user_id" }, "device", "shop"],
    measures: ["amount", "quantity", "bytes", "weight", "revenue"],
    computed: { revenue: "quantity * price" },
    types,
    lookups: [{ name: "cities", source: cities, on: { city: "name" }, derived: ["region", "size"] }],
    cuboids: Array.from({ length: below(6) }, () => some([pick(DIMENSIONS), ...DIMENSIONS], 0.25)).map((names) => [
      ...new Set(names),
    ]),
  };

  // Loads either follow each other in time or share days.
  const count = 1 + below(4);
  const byDay = chance(0.5);
  const loadOf = rows.map(({ dt }) =>
    byDay ? Math.floor(((days.indexOf(dt) + 1) * count) / (days.length + 1)) : below(count),
  );
  const loads = Array.from({ length: count }, (_, load) => rows.filter((_, i) => loadOf[i] === load));
  return {
    rows,
    types,
    cities,
    model,
    grain,
    days,
    users,
    loads: loads.filter((load) => load.length > 0),
    merge: chance(0.25),
  };
}
