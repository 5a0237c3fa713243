// node examples/node.mjs events.csv ./store
// Cubes a file into a folder, and asks it. Bun runs this too, and Deno with -A.
import { open } from "triecube/cube";
import { fileSource, fileStore } from "triecube/node";

const [file, folder] = process.argv.slice(2);
const db = await open(fileStore(folder));
await db.build(fileSource(file), { model: { name: "events", distinct: ["user_id"] } });

const { rows } = await db.query("select count(distinct user_id) as users from events");
console.log(`${rows[0].users} users`);
