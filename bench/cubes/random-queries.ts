import { randomStream } from "../../src/sample/distributions.ts";

/** Seeded counts of users on a sample log of some `days`: 0 to 3 group columns, 0 to 2 filters, and mostly a date range. */
export function randomQueries(count: number, values: Record<string, string[]>, days = 30): string[] {
  const random = randomStream(7);
  const below = (limit: number): number => Math.floor(random() * limit);
  const some = <Item>(items: Item[], howMany: number): Item[] => {
    const left = [...items];
    return Array.from({ length: howMany }, () => left.splice(below(left.length), 1)[0]);
  };
  const listOf = (column: string, length: number): string =>
    `${some(values[column], length).map((value) => `'${value}'`)}`;
  /** From filters that keep few rows to those that keep nearly all. */
  const filterKinds = [
    (column: string) => `${column} = ${listOf(column, 1)}`,
    (column: string) => `${column} in (${listOf(column, 1 + below(3))})`,
    (column: string) => `${column} in (${listOf(column, Math.ceil(values[column].length / 2))})`,
    (column: string) => `${column} >= ${listOf(column, 1)}`,
    (column: string) => `${column} not in (${listOf(column, 1 + below(3))})`,
    (column: string) => `${column} <> ${listOf(column, 1)}`,
  ];
  const dayText = (day: number): string => `'${new Date(Date.UTC(2026, 0, 1 + day)).toISOString().slice(0, 10)}'`;
  const columns = Object.keys(values);
  return Array.from({ length: count }, () => {
    const keys = some(["dt", ...columns], below(4));
    const filters = some(columns, below(3)).map((column) => filterKinds[below(filterKinds.length)](column));
    if (random() < 0.8) {
      const [first, last] = [below(days), below(days)].sort((a, b) => a - b).map(dayText);
      filters.push(`dt between ${first} and ${last}`);
    }
    const where = filters.length ? ` where ${filters.join(" and ")}` : "";
    const groupBy = keys.length ? ` group by ${keys}` : "";
    return `select ${[...keys, "count(distinct user_id)"]} from events${where}${groupBy}`;
  });
}
