// What the stores in test/fixtures were built from. Changing it would orphan them.

/** A week that is merged, and two days that are not. */
export const FIXTURE_DAYS = 9;

export const REGIONS = { Bonn: "Europe", Lyon: "Europe", 北京: "Asia" };

export const fixtureModel = {
  name: "events",
  time: { column: "ts", grain: "hour", zone: "Europe/Madrid" },
  dimensions: ["city", "paid", "level"],
  distinct: ["user_id", "account", "device", { column: "visit", scope: "local" }],
  measures: ["amount", "weight", "doubled"],
  computed: { doubled: "level * 2" },
  types: { account: "integer", device: "uint32", amount: "decimal(9,2)", weight: "double" },
  lookups: [
    {
      name: "cities",
      source: Object.entries(REGIONS).map(([name, region]) => ({ name, region })),
      on: { city: "name" },
    },
  ],
  cuboids: [["city"], ["ts"]],
};

export function fixtureRows(day) {
  // The first day has enough rows for dense sets.
  return Array.from({ length: day === 0 ? 5000 : 40 }, (_, i) => ({
    ts: `2024-01-${String(day + 1).padStart(2, "0")} 0${i % 2}:30:00`,
    city: ["Bonn", "Lyon", "北京", "Atlantis", null][i % 5],
    paid: i % 3 === 0,
    level: (i % 2) - 1,
    user_id: i % 11 === 0 ? null : `user-${i + day * 4990}`,
    account: ((i * 7 + day) % 50) - 25,
    device: (i % 13) * 300_000_000,
    visit: `v${i % 6}`,
    amount: (i % 400) / 4,
    weight: i / 8,
  }));
}

export const fixtureFile = (day) => new File([JSON.stringify(fixtureRows(day))], `day-${day}.json`);
