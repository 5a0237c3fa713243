// The explorer's page. The address's fragment holds the cube and the tab, so that a reload comes back to them.
import { counted } from "../../../src/values/units.ts";
import { engine } from "./client.ts";
import { button, fill, h, problem, select } from "./dom.ts";
import type { Cube } from "./engine.ts";
import { Selection, type View } from "./selection.ts";
import { filtersView } from "./views/filters.ts";
import { funnelView } from "./views/funnel.ts";
import { overviewView } from "./views/overview.ts";
import { retentionView } from "./views/retention.ts";
import { sqlView } from "./views/sql.ts";
import { startView } from "./views/start.ts";
import { storageView } from "./views/storage.ts";

const toolbar = h("div", { className: "controls" });
const problems = h("div");
const content = h("main", { className: "stack" });
let cubes: Cube[] = [];

const keyOf = ({ place, name }: Cube): string => `${place}/${name}`;
const remembered = (name: string): string | null => new URLSearchParams(location.hash.slice(1)).get(name);
const fail = (error: unknown): void => fill(problems, problem(error));

function showToolbar(current: Cube | undefined): void {
  const names = cubes.map(({ name, own }) => (own ? name : `${name} (served)`));
  const chooser = select("cube", names, current ? cubes.indexOf(current) : -1, (index) => showCube(cubes[index]));
  chooser.ariaLabel = "Cube";
  fill(toolbar, cubes.length > 0 && chooser, current && button("Add data", () => showStart()));
}

function showStart(file?: File): void {
  const taken = cubes.filter(({ own }) => own).map(({ name }) => name.toLowerCase());
  const { element, take } = startView(taken, (place) => load((cube) => cube.place === place).catch(fail));
  showToolbar(undefined);
  fill(content, element);
  if (file) take(file);
}

function showCube(cube: Cube, firstTab: string | null = null): void {
  const selection = new Selection(cube);
  const forget = (): unknown => engine.forget(cube.place).then(() => load(() => true), fail);
  const counts = selection.column !== undefined;
  const views = new Map<string, View>([["Overview", overviewView(selection)]]);
  if (counts && selection.time !== undefined) views.set("Retention", retentionView(selection));
  if (counts && selection.dimensions.length > 0) views.set("Funnel", funnelView(selection));
  const filtered = [...views.keys()];
  views.set("SQL", sqlView(selection)).set("Storage", storageView(cube, forget));

  const [tabs, filters, panel] = [h("nav", { ariaLabel: "Views" }), filtersView(selection), h("div")];
  const showTab = (tab: string): void => {
    const view = views.get(tab) as View;
    history.replaceState(null, "", `#${new URLSearchParams({ cube: keyOf(cube), tab })}`);
    fill(
      tabs,
      ...[...views.keys()].map((name) =>
        button(name, () => showTab(name), { id: `tab-${name}`, className: "tab", ariaCurrent: String(name === tab) }),
      ),
    );
    filters.element.hidden = !filtered.includes(tab);
    fill(panel, view.element);
    selection.onChange = () => {
      filters.refresh();
      view.refresh();
    };
    selection.onChange();
  };
  const extent = `${counted(cube.rows, "row")}${cube.days ? `, ${cube.days.replace("..", " to ")}` : ""}`;
  showToolbar(cube);
  fill(
    content,
    h("div", { className: "title" }, h("h1", {}, cube.name), h("span", { className: "hint" }, extent)),
    tabs,
    filters.element,
    panel,
  );
  showTab(firstTab !== null && views.has(firstTab) ? firstTab : "Overview");
}

async function load(isWanted: (cube: Cube) => boolean, tab: string | null = null): Promise<void> {
  const found = await engine.cubes();
  cubes = found.cubes;
  fill(problems, ...found.problems.map(problem));
  const cube = cubes.find(isWanted) ?? cubes[0];
  if (cube) showCube(cube, tab);
  else showStart();
}

document.body.append(
  h("header", { className: "top" }, h("span", { className: "brand" }, "triecube"), toolbar),
  problems,
  content,
);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  showStart(file);
});
load((cube) => keyOf(cube) === remembered("cube"), remembered("tab")).catch(fail);
