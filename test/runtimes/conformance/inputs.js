// Seeded inputs, the same in every runtime.
const scatter = (i) => Math.imul(i ^ (i >>> 3), 2654435761) >>> 0;
const list = (length, at) => Array.from({ length }, (_, i) => at(i));

/** Each has sparse, dense and consecutive stretches, so that every kind of container meets every other. */
export const SETS = [0, 1].map((side) => [
  ...list(3000, (i) => scatter(i + side * 1500)),
  ...list(60_000, (i) => scatter(i + side * 30_000) % 150_000),
  ...list(70_000, (i) => 100_000 + side * 50_000 + i),
]);

/** Spreads a member over 64 bits, in the same order. */
export const widen = (value) => (BigInt(value >>> 17) << 49n) | BigInt(value & 0x1ffff);

/** U+FF5E comes before U+1F600, though JavaScript sorts them the other way. */
export const WORDS = ["", "\u{1f600}", "\uff5e", "__proto__", ...list(20_000, (i) => `key/${scatter(i) % 15_000}`)];

const COUNTRIES = ["BR", "CH", "Türkiye", "中国"];

export const EVENTS = list(20_000, (i) => ({
  dt: `2026-01-${10 + Math.floor(i / 2000)}`,
  user_id: `u${scatter(i) % 4001}`,
  country: COUNTRIES[(scatter(i) % 13) & 3],
  amount: (scatter(i) % 9973) / 100,
}));

export const MODEL = {
  name: "events",
  time: "dt",
  dimensions: ["country"],
  distinct: ["user_id"],
  measures: ["amount"],
  types: { amount: "decimal(9,2)" },
};

export const toCsv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n");
