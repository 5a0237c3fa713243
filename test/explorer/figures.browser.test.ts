import { expect, test } from "vitest";
import { writeIn } from "../support/cli.ts";
import { expectedAnswers, readData } from "../support/shared-data.ts";
import { temporaryFolder } from "../support/stores.ts";
import {
  buildCube,
  cells,
  control,
  dayOf,
  downloadBy,
  EVENTS,
  eventually,
  fitsWidth,
  goToTab,
  host,
  PHONE,
  pick,
  press,
  region,
  shown,
  total,
  usersOf,
  visit,
  visitEvents,
} from "./support.ts";

const WEEKS = ["2026-01-05", "2026-01-12", "2026-01-19", "2026-01-26", "2026-02-02", "2026-02-09"];
const weekOf = (row) => WEEKS.findLastIndex((week) => week <= dayOf(row));
const is = (column, ...values) => ({ column, values });
const rowsOf = (user) => EVENTS.filter((row) => row.user_id === user);

test("Online Retail shows its known figures, and 0 in the months when Austria had no customer", async () => {
  const known = expectedAnswers()["online-retail"];
  const page = await visit(host.url);
  const file = writeIn(temporaryFolder(), "online-retail.csv", readData("events/online-retail.csv.gz"));
  await page.locator("input[type=file]").first().setInputFiles(file);
  await press(page, "Build");
  await total(page).toBe(shown(known.distinct_users));
  expect(await page.locator(".tile small").first().textContent()).toContain(shown(known.sum_of_daily_distinct));
  await page.getByText("Show the figures").click();
  const months = async () => (await cells(page)).slice(0, 13).map((row) => row[2]);
  await eventually(months).toEqual(
    Object.values(known.by_month).map((users, i) => shown(users) + (i === 12 ? " (partial)" : "")),
  );

  await page.getByRole("button", { name: `Germany ${known.by_Country.Germany}` }).focus();
  await page.keyboard.press("Enter");
  await total(page).toBe(shown(known.by_Country.Germany));
  await eventually(() => page.locator(".bar:focus").getAttribute("aria-pressed")).toBe("true");
  await press(page, "Remove filter: Country is Germany");
  await press(page, "Add a filter");
  await pick(page, "Country", ["Austria"]);
  await total(page).toBe(shown(known.by_Country.Austria));
  await eventually(async () => (await months())[1]).toBe("0");
  await press(page, "Remove filter: Country is Austria");

  await goToTab(page, "Retention");
  await control(page, "Show").selectOption("count");
  await eventually(async () => (await cells(page))[0]?.slice(2)).toEqual(
    Object.values(known.retained_from_first_month).map((users, i) => shown(users) + (i === 12 ? "*" : "")),
  );
});

test("empty periods are 0, partial ones are marked, and axes have whole users and real dates", async () => {
  const { page } = await visitEvents({ filters: [is("country", "Austria")] });
  await page.getByText("Show the figures").click();
  const weekly = async () => (await cells(page)).filter(([name]) => name === "Weekly").map((row) => row[2]);
  await eventually(weekly).toEqual(["1 (partial)", "0", "0", "0", "0", "1"]);
  const ticks = (axis) => page.locator(`.chart [aria-label="${axis}-axis tick label"] text`).allTextContents();
  expect(await ticks("y")).toEqual(["0", "1"]);
  await control(page, "To").fill("2026-01-08");
  await eventually(() => ticks("x")).toEqual(["2026-01-07", "2026-01-08"]);
});

test("retention runs to the last period, marks partial ones, says when it widens From, and pins its cohorts", async () => {
  const { page } = await visitEvents({ tab: "retention", period: "day", show: "count" }, PHONE);
  await eventually(() => page.locator("th").last().textContent()).toBe("+39");
  await page.locator(".triangle").evaluate((element) => element.scrollTo(1000, 0));
  expect((await page.locator("tbody td").first().boundingBox()).x).toBeGreaterThan(0);
  expect(await fitsWidth(page)).toBe(true);
  await press(page, "Later");
  await eventually(async () => (await cells(page))[0][0] > "2026-02-06").toBe(true);

  await control(page, "Period").selectOption("week");
  await control(page, "From").fill("2026-01-14");
  await control(page, "To").fill("2026-01-28");
  await page.getByText("they count from 2026-01-12, although From is 2026-01-14").waitFor();
  const cohort = usersOf(EVENTS).filter((user) => weekOf(rowsOf(user)[0]) === 1);
  const back = (week) =>
    cohort.filter((user) => rowsOf(user).some((row) => weekOf(row) === week && dayOf(row) <= "2026-01-28")).length;
  await eventually(async () => (await cells(page))[0]).toEqual([
    "2026-01-12",
    `${back(1)}`,
    `${back(1)}`,
    `${back(2)}`,
    `${back(3)}*`,
  ]);
});

test("retention goes from one event to another, and a cell gives its users", async () => {
  const { page } = await visitEvents({ tab: "retention", show: "count" });
  await press(page, "Start: event is anything");
  await pick(page, "event", ["cart"]);
  await press(page, "Come back: event is anything");
  await pick(page, "event", ["buy"]);
  const weeksOf = (user, event) =>
    rowsOf(user)
      .filter((row) => row.event === event)
      .map(weekOf);
  const cohort = usersOf(EVENTS).filter((user) => weeksOf(user, "cart")[0] === 1);
  const back = (week) => cohort.filter((user) => weeksOf(user, "buy").includes(week));
  await eventually(async () => (await cells(page))[1]).toEqual([
    WEEKS[1],
    `${cohort.length}`,
    ...[1, 2, 3, 4, 5].map((week) => `${back(week).length}`),
  ]);
  const [header, ...users] = await downloadBy(page, page.getByTitle(`users of ${WEEKS[1]} at +2`));
  expect([header, users.sort()]).toEqual(["user_id", back(3)]);
});

test("a trend is split by a dimension, for users, rows or a measure, and shows SQL that runs", async () => {
  const { page } = await visitEvents({ tab: "trend", from: WEEKS[1] });
  await control(page, "Split by").selectOption("event");
  await page.getByText("Show the figures").click();
  const metrics = {
    "Distinct user_id": (rows) => usersOf(rows).length,
    Rows: (rows) => rows.length,
    "Sum of amount": (rows) => rows.reduce((sum, { amount }) => sum + amount, 0),
  };
  for (const [label, measure] of Object.entries(metrics)) {
    await control(page, "Show").selectOption({ label });
    const figure = (week, event) => shown(measure(EVENTS.filter((row) => weekOf(row) === week && row.event === event)));
    await eventually(() => cells(page)).toEqual(
      [1, 2, 3, 4, 5].map((week) => [WEEKS[week], ...["view", "cart", "buy"].map((event) => figure(week, event))]),
    );
  }
  await page.getByText("Show the SQL").click();
  await page.getByRole("link", { name: "Open in the SQL tab" }).last().click();
  await eventually(async () => (await cells(region(page, "Result"))).length).toBe(15);
});

test("an ordered funnel has a window, a breakdown and the time to convert, and a step gives its users", async () => {
  const { page } = await visitEvents({ tab: "funnel", steps: [is("event", "view"), is("event", "buy")] }, PHONE);
  await control(page, "Steps count").selectOption("1d");
  await control(page, "Break down by").selectOption("country");
  const viewers = usersOf(EVENTS.filter((row) => row.event === "view"));
  const follows = (view, buy) =>
    view.event === "view" &&
    buy.event === "buy" &&
    buy.ts > view.ts &&
    Date.parse(`${buy.ts}Z`) - Date.parse(`${view.ts}Z`) <= 86_400_000;
  const buyers = viewers.filter((user) => rowsOf(user).some((view) => rowsOf(user).some((buy) => follows(view, buy))));
  await eventually(() => page.locator(".funnel li").last().textContent()).toMatch(
    new RegExp(`%${buyers.length} reached it.*median [\\d.]+ h`),
  );
  expect(
    (await downloadBy(page, page.getByTitle("who reached step 2")))
      .slice(1)
      .map((line) => line.split(",")[1])
      .sort(),
  ).toEqual(buyers);
  expect(await downloadBy(page, page.getByTitle("dropped out before step 2"))).toHaveLength(
    1 + viewers.length - buyers.length,
  );
  const startedThere = (user) => rowsOf(user).find((row) => row.event === "view").country === "land-0";
  await eventually(async () => (await cells(region(page, "Breakdown")))[0]?.slice(0, 3)).toEqual([
    "land-0",
    `${viewers.filter(startedThere).length}`,
    expect.stringMatching(`^${buyers.filter(startedThere).length} ·`),
  ]);
  expect(await fitsWidth(page)).toBe(true);
});

test("frequency counts users by their active days or their rows", async () => {
  const { page } = await visitEvents({ tab: "frequency" });
  const bars = () => page.locator(".histogram li").allTextContents();
  const having = (count, least, most) =>
    usersOf(EVENTS).filter((user) => count(rowsOf(user)) >= least && count(rowsOf(user)) <= most).length;
  const days = (rows) => new Set(rows.map(dayOf)).size;
  await eventually(async () => (await bars())[1]).toContain(`2 days ${having(days, 2, 2)} ·`);
  await control(page, "Count each user's").selectOption("rows");
  await eventually(async () => (await bars())[10]).toContain(`11–20 rows ${having((rows) => rows.length, 11, 20)} ·`);
});

test("every tab has the filter bar, with search, several values and is not", async () => {
  const { page } = await visitEvents({ tab: "funnel", order: "any", steps: [is("event")] });
  await press(page, "Add a filter");
  await control(page, "Column").selectOption("country");
  await control(page, "Search the values").fill("AUST");
  await eventually(() => page.getByRole("checkbox").count()).toBe(1);
  await page.getByRole("checkbox", { name: "Austria" }).click();
  await control(page, "Search the values").fill("-17");
  await page.getByRole("checkbox", { name: "land-17" }).click();
  await page.keyboard.press("Escape");
  const isChosen = (row) => ["Austria", "land-17"].includes(row.country);
  await page.getByText(`${usersOf(EVENTS.filter(isChosen)).length} reached it`).waitFor();
  for (const tab of ["Trend", "Retention", "Frequency", "SQL", "Overview"]) {
    await goToTab(page, tab);
    await page.getByRole("button", { name: "Filter: country is Austria, land-17", exact: true }).waitFor();
  }
  await press(page, "Filter: country is Austria, land-17");
  await control(page, "Test").selectOption("is not");
  await eventually(() => page.locator(".tile strong").last().textContent()).toBe(
    shown(EVENTS.filter((row) => !isChosen(row)).length),
  );
});

test("markup, quotes and formulas in names and values stay text, and values of any type filter", async () => {
  const page = await visit(host.url);
  const value = "<b>it's \\ $1</b>";
  const lines = [
    `2026-01-01,=1+1,${value},true,1.5,7`,
    `2026-01-02,b,${value},false,2.25,7`,
    "2026-01-02,c,,false,2.25,8",
    ",d,x,true,1.5,9",
  ];
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles({
      name: "<i>.csv",
      mimeType: "text/csv",
      buffer: Buffer.from(`dt,user_id,"<i>""x""",paid,price,level\n${lines.join("\n")}\n`),
    });
  for (const name of ['<i>"x"', "paid", "price", "level"])
    await control(page, `The role of ${name}`).selectOption("Dimension");
  await press(page, "Build");
  await total(page).toBe("4");
  for (const [column, chosen, test, users] of [
    ['<i>"x"', [value], "is", 2],
    ['<i>"x"', [value, "(none)"], "is", 3],
    ['<i>"x"', ["x"], "is not", 3],
    ['<i>"x"', ["x", "(none)"], "is not", 2],
    ["paid", ["true"], "is", 2],
    ["price", ["2.25"], "is", 2],
    ["level", ["7", "9"], "is", 3],
    ["user_id", ["=1+1"], "is", 1],
  ]) {
    await press(page, "Add a filter");
    await pick(page, column, chosen, test);
    await page.locator(".figure[aria-busy=false] .tiles").waitFor();
    await total(page).toBe(`${users}`);
    expect(await page.locator("b, i").count()).toBe(0);
    await page.getByRole("button", { name: "Remove filter" }).click();
  }
  await goToTab(page, "Retention");
  expect(await downloadBy(page, page.getByTitle(/users of 2026-01-01$/))).toEqual(["user_id", "'=1+1"]);
});

test("a cube with no time and no id counts rows", async () => {
  const page = await visit(host.url);
  await buildCube(page, { "stock.csv": "colour,amount\nred,1\nred,2\nblue,3\nblue,1\nred,5\n" });
  await total(page).toBe("5");
  expect(await page.locator("nav a").allTextContents()).toEqual(["Overview", "SQL", "Storage"]);
});
