// Names the column that a nested key stands for. JSON and objects follow the same rules.

/** How a key's values are read, as in assembly/input/json-keys.ts. */
export const ValueForm = { Plain: 0, Number: 1, Milliseconds: 2 } as const;

/** An object that lies deeper is one value, as in assembly/input/json-row.ts. */
export const MAX_PATH_DEPTH = 32;

export interface Path {
  /** The column's name. */
  name: string;
  form: number;
  /** Whether it is the row itself, or the column that holds the JSON. */
  isRoot?: boolean;
  /** Whether it is a record's value in a list of keys and values. */
  isPair?: boolean;
}

/** MongoDB's Extended JSON wraps a value in an object whose key names the type. */
const EXTENDED_TYPE = /^\$(?:oid|uuid|(date)|(number)(?:Int|Long|Double|Decimal))$/;
/** So do lists of keys and values that come from a typed schema: `string_value`, `intValue`. */
const TYPED_VALUE = /^(?:string|text|bool(?:ean)?|timestamp|(int(?:eger|64)?|long|float|double|number))_?value$/i;

export const rootPath = (name = ""): Path => ({ name, form: ValueForm.Plain, isRoot: true });

export function childPath(parent: Path, key: string, isPair: boolean): Path {
  const extended = parent.isRoot || isPair ? null : EXTENDED_TYPE.exec(key);
  if (extended) {
    const form = extended[1] ? ValueForm.Milliseconds : extended[2] ? ValueForm.Number : ValueForm.Plain;
    return { name: parent.name, form: parent.form || form };
  }
  const typed = parent.isPair && !isPair ? TYPED_VALUE.exec(key) : null;
  if (typed) return { name: parent.name, form: typed[1] ? ValueForm.Number : ValueForm.Plain };
  return { name: parent.name ? `${parent.name}.${key.trim()}` : key.trim(), form: ValueForm.Plain, isPair };
}
