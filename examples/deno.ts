// deno run deno.ts, in a project that has installed triecube.
// Work in memory needs no permission.
import { open } from "npm:triecube/cube";

const visits = [
  { day: "2026-01-05", user: "ann" },
  { day: "2026-01-05", user: "bo" },
  { day: "2026-01-06", user: "bo" },
  { day: "2026-01-06", user: "cy" },
];
const db = await open();
await db.build(visits, { model: { name: "visits", time: "day", distinct: ["user"] } });

const { rows } = await db.query("select count(distinct user) as users from visits");
console.log(`${rows[0].users} users`);
