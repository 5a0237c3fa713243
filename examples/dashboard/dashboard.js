// There is no back end: each query downloads the few byte ranges of the published store that it needs.
const db = await triecube.open(triecube.httpStore("store"));

const count = (users) => users.toLocaleString("en-US");
const say = (text) => {
  document.querySelector("[role=status]").textContent = text;
};
const report = (error) => say(error.message);

async function showDays() {
  const { rows } = await db.query("select dt, count(distinct user_id) as users from events group by 1 order by 1");
  const most = Math.max(...rows.map(({ users }) => users));
  for (const { dt, users } of rows) {
    const bar = document.querySelector("#days").appendChild(document.createElement("button"));
    bar.title = `${dt}: ${count(users)} users`;
    bar.style.height = `${(100 * users) / most}%`;
    bar.onclick = () => showCountries(dt).catch(report);
  }
  say(`Up to ${count(most)} users a day. Choose a day to see the countries of the week that ends on it.`);
}

async function showCountries(day) {
  const { rows } = await db.query(
    `select country, count(distinct user_id) as users from events
     where dt between $1::date - 6 and $1::date group by 1 order by 2 desc, 1 limit 10`,
    [day],
  );
  const table = document.querySelector("#countries");
  table.replaceChildren();
  for (const { country, users } of rows) {
    const row = table.insertRow();
    for (const text of [country, count(users)]) row.insertCell().textContent = text;
  }
  say(`Users in the 7 days to ${day}`);
}

await showDays().catch(report);
