// bun examples/bun.ts events.csv
// Bun.file is a Blob, so it is a source as it stands.
import { querySource } from "triecube/cube";

const sql = "select count(distinct user_id) as users from events";
const { rows } = await querySource(Bun.file(Bun.argv[2]), sql, { table: "events" });
console.log(`${rows[0].users} users`);
