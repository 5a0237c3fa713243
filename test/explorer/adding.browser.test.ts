import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeIn } from "../support/cli.ts";
import { dataPath } from "../support/shared-data.ts";
import { temporaryFolder } from "../support/stores.ts";
import {
  alert,
  buildCube,
  cells,
  choose,
  control,
  eventually,
  fitsWidth,
  goToTab,
  host,
  inEachStore,
  openTab,
  PHONE,
  press,
  region,
  storedPaths,
  total,
  visit,
} from "./support.ts";

const sales = (day, ...users) => `dt,user_id,country\n${users.map((user) => `${day},${user},DE\n`).join("")}`;
const JANUARY = { "sales-2026-01-31.csv": sales("2026-01-31", "ann", "bob") };
const FEBRUARY = { "sales-2026-02-28.csv": sales("2026-02-28", "bob", "cy") };
const title = (page) => eventually(() => page.locator(".title").textContent());

/** A log whose build takes some seconds. */
const longLog = (rows) =>
  `dt,user_id,country\n${Array.from({ length: rows }, (_, i) => `2026-03-${10 + (i % 20)},user-${i},c${i % 50}\n`).join("")}`;

test("rows are added by default, also from a second tab, and replacing asks first and leaves no old id", async () => {
  const page = await visit(host.url);
  const second = await openTab(page.context(), host.url);
  await choose(second, { "sales-2026-03-31.csv": sales("2026-03-31", "dee") });
  await second.getByRole("button", { name: "Build", exact: true }).waitFor();
  await buildCube(page, JANUARY);
  await press(page, "Add data");
  await choose(page, FEBRUARY);
  await eventually(() => page.locator(":focus").textContent()).toBe("Add");
  await page.keyboard.press("Enter");
  await title(page).toContain("4 rows, 2026-01-31 to 2026-02-28");
  await second.locator("[type=submit]").click();
  await title(second).toContain("5 rows, 2026-01-31 to 2026-03-31");
  await total(page).toBe("4");

  await press(page, "Add data");
  await buildCube(page, JANUARY, "Add");
  await page.getByText("Left out, as the cube has them already: sales-2026-01-31.csv").waitFor();

  await press(page, "Add data");
  await choose(page, { "other-name.csv": sales("2026-04-30", "eve") });
  expect(await control(page, "The cube's name").inputValue()).toBe("sales");
  await page.getByLabel("Replace the whole cube").check();
  const before = await storedPaths(page);
  page.once("dialog", (dialog) => dialog.dismiss());
  await press(page, "Replace");
  expect(await storedPaths(page)).toEqual(before);
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Replace");
  await total(page).toBe("1");
  await total(second).toBe("1");
  await goToTab(page, "Storage");
  await eventually(async () => (await cells(region(page, "Dictionaries")))[0]?.slice(0, 2)).toEqual(["user_id", "1"]);
  await eventually(async () => (await storedPaths(page)).length).toBe(1);
  const kept = (await storedPaths(page)).flat().filter((path) => path.startsWith("data/"));
  expect(kept.filter((path) => before.flat().includes(path))).toEqual([]);
});

test("several files, or a folder, are taken at once", async () => {
  const page = await visit(host.url);
  const folder = join(temporaryFolder(), "visits");
  for (const country of ["DE", "FR"]) {
    mkdirSync(join(folder, `country=${country}`), { recursive: true });
    writeIn(
      join(folder, `country=${country}`),
      "part.csv",
      `dt,user_id\n2026-01-01,${country}1\n2026-01-02,${country}2\n`,
    );
  }
  writeIn(folder, "_SUCCESS", "no data");
  const files = Object.entries({ ...JANUARY, ...FEBRUARY }).map(([name, text]) =>
    writeIn(temporaryFolder(), name, text),
  );
  const session = await page.context().newCDPSession(page);
  const drop = async (paths) => {
    const data = { items: [], files: paths, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await session.send("Input.dispatchDragEvent", { type, x: 300, y: 200, data });
  };
  await page.getByText("Drop files").waitFor();
  await drop(files);
  await press(page, "Build");
  await title(page).toContain("sales4 rows");
  await drop([folder]);
  await control(page, "The cube's name").fill("visits");
  await press(page, "Build");
  await title(page).toContain("visits4 rows");
  await page.getByRole("button", { name: "FR 2" }).waitFor();
});

test("errors name the page's controls, bad rows are listed, and a corrected file can be chosen again", async () => {
  const page = await visit(host.url);
  const [folder, good] = [temporaryFolder(), sales("2026-01-01", "a", "b", "c")];
  const picker = page.locator("input[type=file]").first();
  await picker.setInputFiles(writeIn(folder, "log.csv", `${good}2026-01-01,d,DE,extra\n`));
  await control(page, "The cube's name").fill("mine");
  await press(page, "Build");
  await alert(page).toMatch(/log\.csv.*line 5.*set “Bad rows to skip”\.$/);
  expect(await control(page, "Bad rows to skip").isVisible()).toBe(true);
  expect(await storedPaths(page)).toEqual([]);
  await picker.setInputFiles(writeIn(folder, "log.csv", `${good}2026-01-01,d,DE\n`));
  await press(page, "Build");
  await title(page).toContain("mine4 rows");

  await press(page, "Add data");
  await choose(page, { "more.csv": `${sales("2026-01-02", "e", "f", "g")}2026-01-02,h,DE,extra\n` });
  await press(page, "Add");
  await press(page, "Skip up to 1,000 bad rows and list them");
  await title(page).toContain("mine7 rows");
  await page.getByText("Show the 1 bad row left out").click();
  await eventually(async () => (await cells(page))[0]).toEqual([
    "more.csv",
    "5",
    "",
    expect.any(String),
    "2026-01-02,h,DE,extra",
  ]);

  await press(page, "Add data");
  await choose(page, { "chart.csv": readFileSync("docs/explorer.png") });
  await alert(page).toMatch(/chart\.csv is a.* picture/);
  await choose(page, { "export.csv": "<!doctype html>\n<html><body>Sign in</body></html>" });
  await alert(page).toMatch(/export\.csv.*HTML/);
});

test("the form previews every column at a phone's width, and keeps the name and roles when a setting changes", async () => {
  const page = await visit(host.url, PHONE);
  const names = ["long_".repeat(60), ...Array.from({ length: 40 }, (_, i) => `extra_${i}`)];
  const line = (user) => `2026-01-01,${user},\xcc\xee\xf1\xea\xe2\xe0,${names.map(() => "x")}\n`;
  const text = `dt,user_id,city,${names}\n${line("a")}${line("b")}`;
  await choose(page, { [`${"name".repeat(50)}.csv`]: Buffer.from(text, "latin1") });
  await alert(page).toContain("with “Encoding”, such as");
  await control(page, "Encoding").selectOption("koi8-r");
  await control(page, "The cube's name").fill("n".repeat(100));
  await control(page, "The role of city").selectOption("Dimension");
  await control(page, "The role of extra_39").selectOption("Left out");
  await control(page, "Encoding").selectOption("windows-1251");
  await eventually(async () => (await cells(page))[2]?.[3]).toBe("Москва");
  expect(await cells(page)).toHaveLength(44);
  expect(await control(page, "The role of extra_39").inputValue()).toBe("Left out");
  expect(await fitsWidth(page)).toBe(true);
  await press(page, "Build");
  await title(page).toContain("n".repeat(100));
  await page.getByRole("button", { name: "Москва 2" }).waitFor();
  expect(await fitsWidth(page)).toBe(true);
  await goToTab(page, "Storage");
  expect(await region(page, "Model").textContent()).not.toContain("extra_39");
});

test("a build shows on every screen, and leaves nothing when it is stopped in any phase or its tab is closed", async () => {
  const page = await visit(host.url);
  const log = writeIn(temporaryFolder(), "long.csv", longLog(800_000));
  const start = async (tab, name) => {
    await tab.locator("input[type=file]").first().setInputFiles(log);
    await control(tab, "The cube's name").fill(name);
    await tab.locator("[type=submit]").click();
  };
  // The page itself presses Stop, since a phase may be over before a driver could.
  const stopIn = (phase) =>
    page.waitForFunction((phase) => {
      const job = [...document.querySelectorAll(".jobs li")].find((each) => each.textContent.includes(phase));
      job?.querySelector("button").click();
      return job;
    }, phase);
  await buildCube(page, JANUARY);
  const before = await storedPaths(page);
  await press(page, "Add data");
  for (const [name, phase] of [
    ["fresh", "Reading:"],
    ["fresh", "Building cuboids"],
    ["sales", "Building cuboids"],
  ]) {
    const stopped = stopIn(phase);
    await start(page, name);
    await stopped;
    await page.getByText("The build was stopped").waitFor();
    await eventually(() => storedPaths(page)).toEqual(before);
    await press(page, "Dismiss");
  }

  const doomed = await openTab(page.context(), `${host.url}#tab=add`);
  await start(doomed, "fresh");
  await control(doomed, "Cube").selectOption("sales");
  await doomed.locator(".title").waitFor();
  await doomed.waitForFunction(() => document.querySelector(".jobs").textContent.includes("Building cuboids"));
  await doomed.close();
  await eventually(() => storedPaths(page)).toEqual(before);
});

test("a damaged cube can be deleted", async () => {
  const page = await visit(host.url);
  await buildCube(page, JANUARY);
  for (const path of (await storedPaths(page))[0]) {
    await inEachStore(page, `(files) => files.put({ path: "${path}", blob: new Blob(["junk"]), modified: 0 })`);
  }
  await page.reload();
  await alert(page).toMatch(/damaged/);
  page.on("dialog", (dialog) => dialog.accept());
  await press(page, "Delete from this browser");
  await page.getByText("Drop files").waitFor();
  expect(await storedPaths(page)).toEqual([]);
});

test("a cube that the first release left in the browser opens", async () => {
  const page = await visit(host.url);
  await page.getByText("Drop files").waitFor();
  await page.goto(`${host.url}/style.css`);
  await page.evaluate(
    async (files) => {
      const request = indexedDB.open("triecube:explorer:events", 1);
      request.onupgradeneeded = () => {
        const store = request.result.createObjectStore("files", { keyPath: "path" });
        for (const [path, text] of Object.entries(files)) {
          store.put({ path, blob: new Blob([Uint8Array.from(atob(text), (each) => each.charCodeAt(0))]), modified: 0 });
        }
      };
      await new Promise((resolve) => request.addEventListener("success", resolve));
      request.result.close();
    },
    JSON.parse(readFileSync("test/fixtures/format-1.json", "utf8")),
  );
  await page.goto(host.url);
  await total(page).toMatch(/^[1-9]/);
  await page.reload();
  await total(page).toMatch(/^[1-9]/);
});

test("the sample and a Parquet file are built", async () => {
  const page = await visit(host.url);
  await press(page, "Load the sample");
  await press(page, "Build");
  await total(page).toBe("80,000");
  await press(page, "Add data");
  await page.locator("input[type=file]").first().setInputFiles(dataPath("parquet/alltypes_tiny_pages.parquet"));
  await press(page, "Build");
  await title(page).toContain("7,300 rows");
});

test("blocked IndexedDB is named as the cause", async () => {
  const block = `for (const name of ["open", "databases"]) IDBFactory.prototype[name] = () => { throw new DOMException("The operation is insecure", "SecurityError"); };`;
  const body = block + (await (await fetch(`${host.url}/engine.js`)).text());
  const page = await visit(host.url, {}, (context) =>
    context.route("**/engine.js", (route) => route.fulfill({ body, contentType: "text/javascript" })),
  );
  await alert(page).toMatch(/does not let the page use IndexedDB.*insecure.*Let this site store data/);
});

test("full IndexedDB is named as the cause, and the cube stays as it was", async () => {
  const page = await visit(host.url);
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: host.url, quotaSize: 300_000 });
  await buildCube(page, JANUARY);
  const before = await storedPaths(page);
  await press(page, "Add data");
  await choose(page, { "sales.csv": longLog(300_000) });
  await press(page, "Add");
  await alert(page).toContain("Free some of this site's storage");
  expect(await storedPaths(page)).toEqual(before);
  await control(page, "Cube").selectOption("sales");
  await total(page).toBe("2");
});
