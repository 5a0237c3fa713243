import { button, field, fill, h, select } from "../dom.ts";
import { labelOf, type Selection, type View } from "../selection.ts";

/** The counted column, the range of days, and a chip for each filtered value. */
export function filtersView(selection: Selection): View {
  const [first, last] = selection.cube.days?.split("..") ?? [];
  const dayInput = (end: "from" | "to", value: string): HTMLElement => {
    const onchange = (): void => {
      selection[end] = input.value;
      selection.onChange();
    };
    const input = h("input", { type: "date", id: end, min: first, max: last, value, onchange });
    return input;
  };
  const chooseColumn = (index: number): void => {
    selection.column = selection.distinct[index];
    selection.onChange();
  };
  const chips = h("div", { className: "chips" });
  const element = h(
    "div",
    { className: "filters", role: "group", ariaLabel: "Filters" },
    selection.column !== undefined &&
      field("Count", select("column", selection.distinct, selection.distinct.indexOf(selection.column), chooseColumn)),
    first && field("From", dayInput("from", first)),
    last && field("To", dayInput("to", last)),
    chips,
  );
  const refresh = (): void =>
    fill(
      chips,
      ...[...selection.filters].flatMap(([dimension, values]) =>
        values.map((value) => {
          const text = `${dimension}: ${labelOf(value)}`;
          return button(`${text} ×`, () => selection.toggle(dimension, value), {
            className: "chip",
            ariaLabel: `Remove the filter ${text}`,
          });
        }),
      ),
    );
  return { element, refresh };
}
