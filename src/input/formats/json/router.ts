// Drives the kernel's JSON scanner, and sends each key that it meets to its column.
import { bytesAt, columnLength } from "../../../kernel/utf8-column.ts";
import { type InputKernel, internedStrings } from "../../batch/batch-builder.ts";
import { columnKey } from "../../batch/column-names.ts";
import { isColumn, KeyCensus, type KeyCount, type RowAddress } from "../../batch/key-census.ts";
import { ScanOutcome } from "../text-scanner.ts";
import { childPath, type Path, rootPath } from "./paths.ts";

/** As in assembly/input/json-keys.ts. */
const KEY_WORDS = 9;
const IN_PAIRS = 2 ** 31;
/** Keys may be data, such as ids. Past this many the kernel forgets them, and learns the lasting ones anew. */
const MAX_KNOWN_KEYS = 1 << 16;

const decoder = new TextDecoder();

export class KeyRouter {
  /** Of the kernel's scanner. */
  readonly address: number;
  readonly #kernel: InputKernel;
  readonly #columns: Map<string, number>;
  readonly #census = new KeyCensus();
  readonly #unseen: Map<number, string>;
  /** By code. */
  #paths: (Path & { column?: number; first?: RowAddress })[];

  /** `root` is the name of the column that holds the JSON, if one does. */
  constructor(kernel: InputKernel, wanted: string[], root?: string) {
    this.#kernel = kernel;
    this.#columns = new Map(wanted.map((name, index) => [columnKey(name), index]));
    this.#unseen = new Map(wanted.entries());
    this.#paths = [rootPath(root)];
    this.address = kernel.exports.createJson(wanted.length) >>> 0;
  }

  nameOf(code: number): string {
    return this.#paths[code].name;
  }

  /** Calls `scan` until it stops for something other than new keys. `here` tells which row has brought some. */
  run(scan: () => number, here?: () => RowAddress): number {
    for (;;) {
      const outcome = scan();
      if (outcome !== ScanOutcome.NewKeys) return outcome;
      if (this.#paths.length > MAX_KNOWN_KEYS) this.#forget();
      else this.#route(here?.());
    }
  }

  /** Frees the scanner. Gives the keys that it met, and the wanted names that it did not. */
  close(): { keys: KeyCount[]; unseen: string[] } {
    this.#count();
    this.#kernel.exports.destroyJson(this.address);
    return { keys: this.#census.keys, unseen: [...this.#unseen.values()] };
  }

  #tree() {
    const kernel = this.#kernel;
    const [interner, keys] = kernel.u32(kernel.exports.jsonKeys(this.address) >>> 0, 2);
    const names = internedStrings(kernel, interner);
    return { names, words: kernel.u32(keys, (columnLength(names) + 1) * KEY_WORDS) };
  }

  #route(first: RowAddress | undefined): void {
    const { names, words } = this.#tree();
    for (let code = this.#paths.length; code <= columnLength(names); code++) {
      const stored = bytesAt(names, code - 1);
      const parent = new DataView(stored.buffer, stored.byteOffset).getUint32(0, true);
      const key: string = JSON.parse(decoder.decode(stored.subarray(4)));
      const path = childPath(this.#paths[parent % IN_PAIRS], key, parent >= IN_PAIRS);
      const column = this.#columns.get(columnKey(path.name)) ?? -1;
      this.#paths.push({ ...path, column, first });
      words.set([column, path.form], code * KEY_WORDS);
    }
  }

  #count(): void {
    const { words } = this.#tree();
    for (let code = 1; code < this.#paths.length; code++) {
      const { name, column = -1, first } = this.#paths[code];
      const key = { name, rows: words[code * KEY_WORDS + 2], isObject: words[code * KEY_WORDS + 3] !== 0, first };
      if (isColumn(key)) this.#unseen.delete(column);
      this.#census.add([key]);
    }
  }

  #forget(): void {
    this.#count();
    this.#paths.length = 1;
    this.#kernel.exports.forgetJsonKeys(this.address);
  }
}
