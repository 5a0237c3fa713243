import { formatBytes, formatCount } from "../../../../src/values/units.ts";
import { button, card, h, table } from "../dom.ts";
import type { Cube } from "../engine.ts";
import type { View } from "../selection.ts";

/** What is stored of a cube. `forget` deletes one that this browser keeps. */
export function storageView({ name, own, segments, cuboids, dictionaries, model }: Cube, forget: () => void): View {
  const sized = <Item extends { bytes: number }>(
    title: string,
    headings: string[],
    items: Item[],
    describe: (item: Item) => [string, number],
  ): HTMLElement => {
    const total = h("span", { className: "hint" }, formatBytes(items.reduce((sum, { bytes }) => sum + bytes, 0)));
    const rows = items.map((item) => [describe(item)[0], formatCount(describe(item)[1]), formatBytes(item.bytes)]);
    return card(title, [total], table([...headings, "Size"], [false, true, true], rows));
  };
  const remove = button(
    "Delete from this browser",
    () => confirm(`Delete the cube ${name} from this browser?`) && forget(),
  );
  const element = h(
    "div",
    { className: "grid" },
    sized("Cuboids", ["Dimensions", "Cells"], cuboids, ({ dimensions, cells }) => [
      dimensions.join(", ") || "(total)",
      cells,
    ]),
    sized("Segments", ["Days", "Rows"], segments, ({ days, rows }) => [days ?? "all", rows]),
    sized("Dictionaries", ["Name", "Values"], dictionaries, ({ name, size }) => [name, size]),
    card("Model", [own && remove], h("pre", { className: "scroll", tabIndex: 0 }, JSON.stringify(model, null, 2))),
  );
  return { element, refresh: () => {} };
}
