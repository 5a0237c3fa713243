import { proxy } from "comlink";
import { expanded } from "../../../../src/cube/model/model.ts";
import type { BuildProgress, InputOptions, Model } from "../../../../src/database/index.ts";
import { formatBytes, formatCount } from "../../../../src/values/units.ts";
import { engine } from "../client.ts";
import { button, card, field, fill, h, hint, problem, select, table } from "../dom.ts";

const ROLES = ["Left out", "Time", "Dimension", "Distinct count", "Measure"] as const;
type Role = (typeof ROLES)[number];
/** Each phase's name, and the part of the bar that it fills. */
const PHASES = {
  read: ["Reading", 0, 0.6],
  number: ["Numbering ids", 0.6, 0.15],
  cube: ["Building cuboids", 0.75, 0.25],
} as const;

function roleIn({ time, dimensions = [], distinct = [], measures = [] }: Model<never>, name: string): Role {
  if (time && expanded(time).column === name) return "Time";
  if (distinct.some((entry) => expanded(entry).column === name)) return "Distinct count";
  return dimensions.includes(name) ? "Dimension" : measures.includes(name) ? "Measure" : "Left out";
}

function modelWith(inferred: Model<never>, name: string, roles: Map<string, Role>): Model<never> {
  const named = (role: Role): string[] => [...roles.keys()].filter((column) => roles.get(column) === role);
  const [time = null, second] = named("Time");
  if (second !== undefined)
    throw new Error(`Both ${time} and ${second} are marked as the time. Give one of them another role.`);
  const distinct = named("Distinct count").map(
    (column) => inferred.distinct?.find((entry) => expanded(entry).column === column) ?? column,
  );
  return { name, time, dimensions: named("Dimension"), distinct, measures: named("Measure") };
}

/** Shows a file's inferred model to adjust, builds it, and calls `onBuilt`. `taken` are the names of this browser's cubes. */
export async function modelForm(
  file: File,
  options: InputOptions,
  taken: string[],
  onBuilt: (place: string) => void,
): Promise<HTMLElement> {
  const { model, columns } = await engine.inspect(file, options);
  const roles = new Map(columns.map(({ name }) => [name, roleIn(model, name)]));
  const status = h("div", { className: "status", role: "status" });
  const label = (): string => (taken.includes(name.value.toLowerCase()) ? "Build and replace" : "Build");
  const name = h("input", { id: "cube-name", value: model.name, oninput: () => fill(start, label()) });

  async function build(): Promise<void> {
    const [meter, text] = [
      h("progress", { ariaLabel: "Progress", value: 0 }),
      h("span", { className: "hint" }, "Starting"),
    ];
    const began = performance.now();
    const onProgress = ({ phase, rows, totalRows, bytes, totalBytes }: BuildProgress): void => {
      const [title, before, share] = PHASES[phase];
      meter.value =
        before + share * Math.min(1, phase === "read" ? bytes / (totalBytes || Infinity) : rows / (totalRows || 1));
      const speed = ((totalRows ?? rows) * 1000) / (performance.now() - began);
      fill(text, `${title}: ${formatCount(totalRows ?? rows)} rows, ${formatCount(speed)} a second`);
    };
    start.disabled = true;
    fill(
      status,
      meter,
      text,
      button("Cancel", () => engine.cancel()),
    );
    try {
      onBuilt(await engine.build(file, modelWith(model, name.value, roles), options, proxy(onProgress)));
    } catch (error) {
      fill(status, problem(error));
      start.disabled = false;
    }
  }

  const start: HTMLButtonElement = button(label(), build, { className: "primary", id: "build" });
  const rows = columns.map(({ name: column, type }, i) => {
    const chooser = select(`role-${i}`, ROLES, ROLES.indexOf(roles.get(column) as Role), (index) =>
      roles.set(column, ROLES[index]),
    );
    chooser.ariaLabel = `The role of ${column}`;
    return [column, type, chooser];
  });
  return card(
    `${file.name}, ${formatBytes(file.size)}`,
    [field("Name", name), start],
    status,
    hint(
      "This model was inferred from the first rows. Dimensions filter and group, distinct columns are counted, and measures are summed.",
    ),
    table(["Column", "Looks like", "Role"], [], rows),
  );
}
