import { randomStream } from "../../src/sample/distributions.ts";

/** Seeded queries of distinct users on the reference log: 0 to 3 group columns, 0 to 2 filters, and often a date range. */
export function randomQueries(count: number, values: Record<string, string[]>): string[] {
  const random = randomStream(7);
  const below = (limit: number): number => Math.floor(random() * limit);
  const some = <Item>(items: Item[], howMany: number): Item[] => {
    const left = [...items];
    return Array.from({ length: howMany }, () => left.splice(below(left.length), 1)[0]);
  };
  const columns = Object.keys(values);
  return Array.from({ length: count }, () => {
    const keys = some(["dt", ...columns], below(4));
    const filters = some(columns, below(3)).map(
      (column) => `${column} in (${some(values[column], 1 + below(3)).map((value) => `'${value}'`)})`,
    );
    if (random() < 0.6) {
      const [first, last] = [below(30), below(30)]
        .sort((a, b) => a - b)
        .map((day) => `'2026-01-${String(day + 1).padStart(2, "0")}'`);
      filters.push(`dt between ${first} and ${last}`);
    }
    const where = filters.length ? ` where ${filters.join(" and ")}` : "";
    const groupBy = keys.length ? ` group by ${keys}` : "";
    return `select ${[...keys, "count(distinct user_id)"]} from events${where}${groupBy}`;
  });
}
