// Walks JavaScript objects as the kernel walks JSON, and puts each value in its column.
import { isScalar } from "../../batch/append-values.ts";
import { columnKey } from "../../batch/column-names.ts";
import { isColumn, KeyCensus, type KeyCount, type RowAddress } from "../../batch/key-census.ts";
import { HALF_A_PAIR } from "../json/feed.ts";
import { childPath, MAX_PATH_DEPTH, type Path, rootPath, ValueForm } from "../json/paths.ts";

type Fields = Record<string, unknown>;

interface Node extends Path, KeyCount {
  column: number;
  children: Map<string, Node>;
}

export interface Fault {
  column?: string;
  reason: string;
}

const SURROGATE = /\p{Cs}/u;
/** Keys may be data, such as ids. Past this many they are forgotten, and the lasting ones learnt anew. */
const MAX_KNOWN_KEYS = 1 << 16;

export const isRecord = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A record's key and value, if it has a string `key`, perhaps a `value` and nothing else. */
function pairOf(record: unknown): [string, unknown] | undefined {
  if (!isRecord(record) || !Object.keys(record).every((name) => /^(?:key|value)$/i.test(name))) return undefined;
  const key = record.key ?? record.Key;
  return typeof key === "string" ? [key, record.value ?? record.Value] : undefined;
}

/** JSON's text for a value, with bigints as numbers in quotes, or `undefined` if it holds itself. */
export function jsonText(value: unknown): string | undefined {
  try {
    return JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item));
  } catch {
    return undefined;
  }
}

function inForm(value: unknown, form: number): unknown {
  const isInteger = /^-?\d+$/.test(String(value));
  if (form === ValueForm.Milliseconds) return isInteger ? new Date(Number(value)) : value;
  return typeof value !== "string" ? value : isInteger ? BigInt(value) : Number(value);
}

function faultOf(value: unknown): string | undefined {
  if (typeof value === "string") return SURROGATE.test(value) ? HALF_A_PAIR : undefined;
  if (value instanceof Date && Number.isNaN(value.getTime())) return "The Date is invalid.";
  return value !== undefined && isScalar(value) ? undefined : "The value is a function, a symbol or holds itself.";
}

export class Flattener {
  readonly #wanted: Map<string, number>;
  readonly #unseen: Map<number, string>;
  readonly #census = new KeyCensus();
  #root = this.#node(rootPath(), -1);
  #nodes: Node[] = [];
  #columns: unknown[][] = [];
  #at = 0;
  #here: RowAddress | undefined;
  #fault: Fault | undefined;

  constructor(wanted: string[]) {
    this.#wanted = new Map(wanted.map((name, index) => [columnKey(name), index]));
    this.#unseen = new Map(wanted.entries());
  }

  /** Puts a row's values at `at` in their columns, or says what is wrong with it. */
  place(row: unknown, columns: unknown[][], at: number, here: RowAddress): Fault | undefined {
    if (!isRecord(row)) return { reason: "A row must be an object with a key for each column." };
    if (this.#nodes.length > MAX_KNOWN_KEYS) this.#forget();
    this.#columns = columns;
    this.#at = at;
    this.#here = here;
    this.#fault = undefined;
    for (const key in row) this.#read(this.#child(this.#root, key, false), row[key], 1);
    return this.#fault;
  }

  /** The keys that it met, and the wanted names that it did not. */
  close(): { keys: KeyCount[]; unseen: string[] } {
    this.#forget();
    return { keys: this.#census.keys, unseen: [...this.#unseen.values()] };
  }

  #node(path: Path, column: number, first?: RowAddress): Node {
    return { ...path, rows: 0, isObject: false, first, column, children: new Map() };
  }

  #child(parent: Node, key: string, isPair: boolean): Node {
    let node = parent.children.get(key);
    if (!node) {
      const path = childPath(parent, key, isPair);
      node = this.#node(path, this.#wanted.get(columnKey(path.name)) ?? -1, this.#here);
      parent.children.set(key, node);
      this.#nodes.push(node);
    }
    return node;
  }

  #read(node: Node, value: unknown, depth: number): void {
    if (value === null || value === undefined) return;
    if (typeof value !== "object" || isScalar(value)) this.#put(node, node.form ? inForm(value, node.form) : value);
    else if (depth >= MAX_PATH_DEPTH) this.#put(node, jsonText(value));
    else if (Array.isArray(value)) this.#readList(node, value, depth + 1);
    else if ("toJSON" in value && typeof value.toJSON === "function") this.#read(node, value.toJSON(), depth + 1);
    else {
      node.isObject = true;
      const fields: Fields = value instanceof Map ? Object.fromEntries(value) : value;
      for (const key in fields) this.#read(this.#child(node, key, false), fields[key], depth + 1);
    }
  }

  #readList(node: Node, list: unknown[], depth: number): void {
    const pairs = pairOf(list[0]) ? list.map(pairOf) : [undefined];
    if (pairs.every((pair) => pair !== undefined)) {
      node.isObject = true;
      for (const [key, value] of pairs) this.#read(this.#child(node, key, true), value, depth);
    } else {
      this.#put(node, node.column < 0 ? "" : jsonText(list));
      // An empty list may be one of keys and values, so it does not make its key a column.
      if (!list.length) node.rows--;
    }
  }

  #put(node: Node, value: unknown): void {
    node.rows++;
    if (node.column < 0) return;
    const reason = faultOf(value);
    if (reason) this.#fault ??= { column: node.name, reason };
    else this.#columns[node.column][this.#at] = value;
  }

  #forget(): void {
    for (const { name, rows, isObject, first, column } of this.#nodes) {
      const key = { name, rows, isObject, first };
      if (isColumn(key)) this.#unseen.delete(column);
      this.#census.add([key]);
    }
    this.#nodes = [];
    this.#root = this.#node(rootPath(), -1);
  }
}
