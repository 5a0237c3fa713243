// What a Parquet schema's fields mean, by parquet-format's LogicalTypes.md.
import type { SchemaElement, SchemaTree } from "hyparquet";
import { MAX_SCALE, type ValueType } from "../columnar/arrays.ts";
import type { Shape } from "../columnar/shapes.ts";

/** Where a field's data is, and how its levels read. */
export interface FieldOrigin {
  /** The column chunk that holds it or, if it is a group, its first field. */
  leaf: number;
  /** From the schema's root. */
  path: SchemaTree[];
  /** The least definition level at which it is not NULL. */
  defined: number;
  /** The least definition level at which it has a place, NULL or not: that of the innermost list's item. */
  placed: number;
  /** How many lists it lies in. A higher repetition level continues its value. */
  lists: number;
}

export type ParquetShape = Shape<FieldOrigin>;

const SCALES = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const UNREADABLE = ["BSON", "INTERVAL", "GEOMETRY", "GEOGRAPHY", "VARIANT"];

/** What a field means, or `undefined` if it cannot be read. */
function valueType({ type, logical_type: logical, converted_type, scale }: SchemaElement): ValueType | undefined {
  const name: string = logical?.type ?? converted_type ?? "";
  if (!type || UNREADABLE.includes(name)) return undefined;
  if (name === "DECIMAL") {
    const places = (logical?.type === "DECIMAL" ? logical.scale : scale) ?? 0;
    return places < 0 || places > MAX_SCALE ? undefined : { kind: "signed", scale: places };
  }
  if (logical?.type === "TIMESTAMP")
    return { kind: logical.isAdjustedToUTC ? "instant" : "timestamp", scale: SCALES[logical.unit] };
  if (logical?.type === "TIME") return { kind: "time", scale: SCALES[logical.unit] };
  if (name.startsWith("TIME"))
    return { kind: name.startsWith("TIME_") ? "time" : "instant", scale: name.endsWith("MILLIS") ? 3 : 6 };
  if (name.startsWith("UINT") || (logical?.type === "INTEGER" && !logical.isSigned)) return { kind: "unsigned" };
  if (["STRING", "UTF8", "ENUM", "JSON"].includes(name)) return { kind: "text" };
  const named = ({ DATE: "date", UUID: "uuid", FLOAT16: "half", NULL: "null" } as const)[name as "DATE"];
  if (named) return { kind: named };
  if (type === "INT96") return { kind: "instant", scale: 6 };
  if (type === "BOOLEAN") return { kind: "boolean" };
  return { kind: type.startsWith("INT") ? "signed" : type.endsWith("ARRAY") ? "binary" : "float" };
}

const annotation = ({ element }: SchemaTree): string => element.logical_type?.type ?? element.converted_type ?? "";
const isRepeated = ({ element }: SchemaTree): boolean => element.repetition_type === "REPEATED";

/** The top-level fields. */
export function parquetFields(root: SchemaTree): [string, ParquetShape][] {
  let leaves = 0;

  const enter = (parent: FieldOrigin, node: SchemaTree): FieldOrigin => {
    const defined = parent.defined + Number(node.element.repetition_type !== "REQUIRED");
    const origin = { ...parent, leaf: leaves, path: [...parent.path, node], defined };
    return isRepeated(node) ? { ...origin, placed: defined, lists: parent.lists + 1 } : origin;
  };

  const fieldsOf = (group: SchemaTree, origin: FieldOrigin): [string, ParquetShape][] =>
    group.children.map((child) => [child.element.name, fieldOf(child, origin)]);

  /** A repeated field without an annotation is a list that is never NULL. */
  function fieldOf(node: SchemaTree, parent: FieldOrigin): ParquetShape {
    const origin = enter(parent, node);
    const shape = contentOf(node, origin);
    return isRepeated(node) ? { kind: "list", origin: { ...parent, leaf: origin.leaf }, items: shape } : shape;
  }

  function contentOf(node: SchemaTree, origin: FieldOrigin): ParquetShape {
    const { element, children } = node;
    if (element.type && !children.length) {
      leaves++;
      const type = valueType(element);
      return type ? { kind: "value", origin, type } : { kind: "unreadable", origin };
    }
    const name = annotation(node);
    const [inner] = children;
    if (/^(?:LIST|MAP)/.test(name) && children.length === 1 && isRepeated(inner)) {
      const repeated = enter(origin, inner);
      if (name !== "LIST")
        return { kind: "map", origin, items: { kind: "struct", origin: repeated, fields: fieldsOf(inner, repeated) } };
      // Old writers leave out the level between a list and its element.
      const isElement =
        inner.children.length !== 1 ||
        isRepeated(inner.children[0]) ||
        ["array", `${element.name}_tuple`].includes(inner.element.name);
      return {
        kind: "list",
        origin,
        items: isElement ? contentOf(inner, repeated) : fieldOf(inner.children[0], repeated),
      };
    }
    const fields = fieldsOf(node, origin);
    return UNREADABLE.includes(name) ? { kind: "unreadable", origin } : { kind: "struct", origin, fields };
  }

  return fieldsOf(root, { leaf: 0, path: [root], defined: 0, placed: 0, lists: 0 });
}
