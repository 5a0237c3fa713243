import { open } from "triecube/cube";

const visits = [
  { day: "2026-01-05", user: "ann" },
  { day: "2026-01-05", user: "bo" },
  { day: "2026-01-06", user: "bo" },
  { day: "2026-01-06", user: "cy" },
];

async function countUsers() {
  const db = await open();
  await db.build(visits, { model: { name: "visits", time: "day", distinct: ["user"] } });
  const { rows } = await db.query("select count(distinct user) as users from visits");
  document.querySelector("output").textContent = `${rows[0].users} users`;
}

countUsers();
