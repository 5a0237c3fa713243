import type { ResultValue } from "../../../../src/database/index.ts";
import { formatCount } from "../../../../src/values/units.ts";
import { engine } from "../client.ts";
import { bar, button, type Child, card, field, h, hint, percent, region, select } from "../dom.ts";
import { equals, labelOf, type Selection, type View } from "../selection.ts";

const OFFERED_VALUES = 200;
const FIRST_STEPS = 3;

/** Who did one value of a dimension, and also the next ones. */
export function funnelView(selection: Selection): View {
  const { dimensions } = selection;
  let dimension = dimensions.find((name) => /event|action|step/i.test(name)) ?? dimensions[0];
  let steps: ResultValue[] = [];
  const funnel = region("stack");

  const change = (next: ResultValue[]): void => {
    steps = next;
    refresh();
  };

  async function contents(): Promise<Child[]> {
    const top = (await selection.topValues(dimension, OFFERED_VALUES)).map(([value]) => value);
    if (steps.length === 0) steps = top.slice(0, FIRST_STEPS);
    if (steps.length === 0) return [hint("No rows match.")];
    const shown = steps;
    const values = [...new Set([...top, ...shown])];
    const params: unknown[] = [];
    const conditions = shown.map((value) => equals(dimension, value, params));
    const { rows, note } = await engine.funnel(selection.cube.place, {
      ...selection.analysisOptions(params),
      steps: conditions,
    });
    const choosers = shown.map((value, step) =>
      field(
        `Step ${step + 1}`,
        select(`step-${step}`, values.map(labelOf), values.indexOf(value), (index) =>
          change(shown.with(step, values[index])),
        ),
      ),
    );
    const unused = values.find((value) => !shown.includes(value));
    return [
      h(
        "div",
        { className: "controls" },
        ...choosers,
        button("Add a step", () => change([...shown, unused as ResultValue]), {
          id: "add-step",
          disabled: unused === undefined,
        }),
        button("Remove the last", () => change(shown.slice(0, -1)), {
          id: "remove-step",
          disabled: shown.length === 1,
        }),
      ),
      h(
        "ol",
        { className: "funnel" },
        ...rows.map(({ users, rate }, step) =>
          h(
            "li",
            { className: "bar" },
            ...bar(labelOf(shown[step]), rate ?? 0, `${formatCount(users)} · ${percent(rate ?? 0)}`),
          ),
        ),
      ),
      hint(note),
    ];
  }

  const refresh = (): Promise<void> => funnel.show(contents);
  const chooser = select("funnel-dimension", dimensions, dimensions.indexOf(dimension), (index) => {
    dimension = dimensions[index];
    change([]);
  });
  return { element: card("Funnel", [field("Steps are values of", chooser)], funnel.element), refresh };
}
