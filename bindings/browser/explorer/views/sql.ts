import type { CubeRead } from "../../../../src/database/index.ts";
import { quoteName } from "../../../../src/values/names.ts";
import { counted, formatCount } from "../../../../src/values/units.ts";
import { engine } from "../client.ts";
import { button, type Child, card, h, hint, problem, region, table } from "../dom.ts";
import type { Selection, View } from "../selection.ts";

const NUMERIC = /^(integer|decimal|double|uint32)/;

function firstQuery({ cube, time, dimensions, count }: Selection): string {
  const key =
    time !== undefined ? `date_trunc('month', ${quoteName(time)})::date as month` : dimensions.map(quoteName)[0];
  const from = `${count} as total\nfrom ${quoteName(cube.name)}`;
  return key ? `select ${key}, ${from}\ngroup by 1\norder by 1` : `select ${from}`;
}

function planOf({ cube, segments, cells, ids, storedCounts }: CubeRead): Child[] {
  const work = storedCounts ? "with no set of ids read" : `uniting ${counted(ids, "id")}`;
  const rows = segments.map(({ days, cuboid, cells }) => [days ?? "all", cuboid.join(", "), formatCount(cells)]);
  return [
    hint(`${cube}: ${counted(cells, "cell")} passed the filters, ${work}.`),
    table(["Segment", "Cuboid", "Cells"], [false, false, true], rows),
  ];
}

async function download(place: string, sql: string): Promise<void> {
  const href = URL.createObjectURL(await engine.csv(place, sql));
  h("a", { href, download: "result.csv" }).click();
  URL.revokeObjectURL(href);
}

async function result(place: string, sql: string): Promise<Child[]> {
  const { columns, shown, count, milliseconds, plan } = await engine.run(place, sql);
  const cut = shown.length < count ? `, the first ${shown.length} shown` : "";
  const status = h(
    "span",
    { className: "hint", role: "status" },
    `${counted(count, "row")} in ${milliseconds.toFixed(1)} ms${cut}`,
  );
  const save = button("Download CSV", () =>
    download(place, sql).catch((error) => status.replaceChildren(problem(error))),
  );
  const rows = shown.map((row) => row.map((text) => text ?? h("span", { className: "hint" }, "NULL")));
  return [
    card(
      "Result",
      [status, save],
      table(
        columns.map(({ name }) => name),
        columns.map(({ type }) => NUMERIC.test(type)),
        rows,
      ),
    ),
    plan.length > 0 && card("Plan", [], ...plan.flatMap(planOf)),
  ];
}

/** A box for any query, with its result, time and plan. */
export function sqlView(selection: Selection): View {
  const answer = region("stack");
  const run = (): Promise<void> => answer.show(() => result(selection.cube.place, box.value));
  const onkeydown = (event: KeyboardEvent): unknown =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) ? run() : undefined;
  const box = h("textarea", {
    id: "sql",
    ariaLabel: "SQL",
    rows: 6,
    spellcheck: false,
    value: firstQuery(selection),
    onkeydown,
  });
  const columns = selection.cube.columns.map(({ name }) => name).join(", ");
  const controls = [h("span", { className: "hint" }, "Ctrl+Enter"), button("Run", run, { className: "primary" })];
  return {
    element: h(
      "div",
      { className: "stack" },
      card("Query", controls, box, hint(`Columns: ${columns}`)),
      answer.element,
    ),
    refresh: run,
  };
}
