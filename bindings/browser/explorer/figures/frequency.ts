import { quoteName } from "../../../../src/values/names.ts";
import type { Figure } from "./figure.ts";
import { type FigureScope, rowsSql } from "./scope.ts";

/** Up to here each number has a bar. After it, each bar is as wide as all before it. */
const SINGLE_BARS = 10;

export interface Bucket {
  least: number;
  most: number;
  users: number;
}

/** How many users have each number of rows, or of days with rows. */
export const frequency: Figure<{ scope: FigureScope; counted: string; times: "days" | "rows" }, Bucket[]> = {
  label: "Frequency",
  async load({ rows }, { scope, counted, times }) {
    const user = quoteName(counted);
    const count = times === "days" && scope.time ? `count(distinct ${quoteName(scope.time.column)}::date)` : "count(*)";
    const perUser = `select ${count} as times\n${rowsSql(scope, `${user} is not null`)}\ngroup by ${user}`;
    const found = await rows(
      `select times, count(*) as users\nfrom (\n${perUser}\n) per_user\nwhere times > 0\ngroup by 1\norder by 1`,
    );
    const buckets: Bucket[] = [];
    for (const [number, users] of found as number[][]) {
      for (let end = buckets.at(-1)?.most ?? 0; end < number; end = buckets[buckets.length - 1].most) {
        buckets.push({ least: end + 1, most: end < SINGLE_BARS ? end + 1 : 2 * end, users: 0 });
      }
      buckets[buckets.length - 1].users += users;
    }
    return buckets;
  },
};
