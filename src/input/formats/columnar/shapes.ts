// Which columns a nested schema gives. Structs give one for each field; lists and maps are read as JSON.
import { MAX_COLUMNS, tooManyColumns, uniqueNames } from "../../batch/column-names.ts";
import type { ColumnLayout } from "../../batch/split.ts";
import { childPath, type Path, rootPath } from "../json/paths.ts";
import type { ValueType } from "./arrays.ts";

/** A type, as far as reading it matters. `Origin` is whatever its format needs to find its data. */
export type Shape<Origin> = { origin: Origin } & (
  | { kind: "value"; type: ValueType }
  | { kind: "struct"; fields: [name: string, shape: Shape<Origin>][] }
  /** A map's items are structs of a key and a value. */
  | { kind: "list" | "map"; items: Shape<Origin> }
  | { kind: "unreadable" }
);

export interface ShapedColumn<Origin> {
  name: string;
  shape: Shape<Origin>;
  /** The index of each field on the way to it, from the top. */
  route: number[];
}

function isReadable<Origin>(shape: Shape<Origin>): boolean {
  if (shape.kind === "struct") return shape.fields.length > 0 && shape.fields.every(([, field]) => isReadable(field));
  return "items" in shape ? isReadable(shape.items) : shape.kind === "value";
}

/** Whether it is a map, or a list of keys and values, which stands for one. */
function isMap<Origin>(shape: Shape<Origin>): boolean {
  if (shape.kind !== "list" || shape.items.kind !== "struct") return shape.kind === "map";
  const names = shape.items.fields.map(([name]) => name.toLowerCase());
  return names.sort().join() === "key,value";
}

export function shapedColumns<Origin>(file: string, fields: [string, Shape<Origin>][]): ShapedColumn<Origin>[] {
  const flatten = (own: typeof fields, parent: Path, above: number[]): ShapedColumn<Origin>[] =>
    own.flatMap(([key, shape], index) => {
      const [path, route] = [childPath(parent, key, false), [...above, index]];
      return shape.kind === "struct" ? flatten(shape.fields, path, route) : { name: path.name, shape, route };
    });
  const columns = flatten(fields, rootPath(), []);
  if (columns.length > MAX_COLUMNS) throw tooManyColumns(file);
  const names = uniqueNames(columns.map(({ name }) => name));
  return columns.map((column, index) => ({ ...column, name: names[index] }));
}

/** `mayBeJson` rules out text whose values are known to be no JSON. */
export function layoutOfShapes<Origin>(
  columns: ShapedColumn<Origin>[],
  mayBeJson: (origin: Origin) => boolean = () => true,
): ColumnLayout {
  const named = (test: (shape: Shape<Origin>) => boolean) =>
    columns.flatMap(({ name, shape }) => (test(shape) ? name : []));
  const isText = (shape: Shape<Origin>) => shape.kind === "value" && shape.type.kind === "text";
  return {
    columns: named((shape) => isReadable(shape) && !isMap(shape)),
    unreadable: named((shape) => !isReadable(shape)),
    json: named((shape) => (isReadable(shape) && isMap(shape)) || (isText(shape) && mayBeJson(shape.origin))),
  };
}
