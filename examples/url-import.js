// deno run examples/url-import.js, or <script type="module" src="url-import.js">
// The import may be any URL that serves the file.
import { querySource } from "../dist/triecube-cube.esm.js";

const csv = new Blob(["day,user\n2026-01-05,ann\n2026-01-05,bo\n2026-01-06,bo\n2026-01-06,cy\n"]);
const { rows } = await querySource(csv, "select count(distinct user) as users from visits", { table: "visits" });
console.log(`${rows[0].users} users`);
