// Notices rows outside the list that is read, as where an object has a list for each day. They would be lost.
import { columnKey } from "../../batch/column-names.ts";
import type { ListPath } from "../../batch/split.ts";
import type { Token } from "./outline.ts";
import { isRowsKey, isTimeKey } from "./wrapper.ts";

/** Objects of another kind share a few keys with the rows, such as `id` and `created_at`, but not this many. */
const SHARED_KEYS = 0.6;

export class StrayRows {
  readonly #list: ListPath;
  readonly #rowKeys: Set<string>;
  #keys: string[] = [];

  constructor(list: ListPath, columns: readonly string[]) {
    this.#list = list;
    this.#rowKeys = new Set(columns.map((name) => columnKey(name.split(".")[0])));
  }

  /** Takes each token outside the list, and the path after it. Gives true at the end of an object that is like a row. */
  endsWith({ kind, text }: Token, path: ListPath): boolean {
    const depth = this.#list.length;
    if (path[depth] !== null) return false;
    if (kind === "key" && path.length === depth + 2) this.#keys.push(path[depth + 1] as string);
    if (text !== "}" || path.length !== depth + 1) return false;
    const keys = this.#keys.splice(0);
    const [own, other] = [this.#list[depth - 1], path[depth - 1]];
    // Beside `data`, lists such as `errors` and `deleted` are no more of it.
    if (isRowsKey(own ?? "") && other !== own) return false;
    const shared = keys.filter((key) => this.#rowKeys.has(columnKey(key)));
    return shared.length > 1 && shared.length >= SHARED_KEYS * keys.length && shared.some(isTimeKey);
  }
}
