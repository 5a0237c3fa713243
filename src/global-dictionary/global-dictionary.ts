import { requireIterable } from "../dictionary/keys/batches.ts";
import { type KeyInputs, type KeyOutput, keysToValues } from "../dictionary/keys/types.ts";
import { TriecubeError } from "../errors.ts";
import { describeValue } from "../kernel/utf8.ts";
import { columnLength, type Utf8Column } from "../kernel/utf8-column.ts";
import { type DictionaryState, partsOf, type Snapshot } from "../store/manifest.ts";
import { refusePublished } from "../store/published.ts";
import { Snapshots } from "../store/snapshots.ts";
import type { Store } from "../store/store.ts";
import { appendParts } from "./append.ts";
import { distinctKeys } from "./distinct-keys.ts";
import { exportEntries } from "./export.ts";
import { mergeRuns } from "./merge-runs.ts";
import { numberPart } from "./number-part.ts";
import { DictionaryReader } from "./reader.ts";
import { dictionaryBytes, emptyDictionary, forKeyType, requireSameKeyType } from "./state.ts";
import { verifyDictionary } from "./verify.ts";

const KEY_TYPES = ["text", "integer", "double"] as const;

/** The type of a global dictionary's values. Integers are 64-bit and signed. */
export type GlobalKeyType = (typeof KEY_TYPES)[number];

/** Settings of `GlobalDictionary.open`. */
export interface GlobalDictionaryOptions<Type extends GlobalKeyType> {
  /** By default the stored type, or text for a new dictionary. */
  type?: Type;
}

/** New keys that are stored but not committed. */
interface Staged {
  before: DictionaryState;
  after: DictionaryState;
  ids: Uint32Array;
}

const pathsOf = (state: DictionaryState): string[] => partsOf(state).map(({ path }) => path);

/** A stored, append-only dictionary. Its ids are dense and never change, whoever else adds to it at the same time. */
export class GlobalDictionary<Type extends GlobalKeyType = "text"> {
  /** Cubes share the dictionary by this name. */
  readonly name: string;
  /** The type of its values. */
  readonly type: Type;
  readonly #snapshots: Snapshots;
  #reader: DictionaryReader;
  #seen = { version: 0, time: 0 };

  private constructor(snapshots: Snapshots, name: string, type: Type) {
    this.name = name;
    this.type = type;
    this.#snapshots = snapshots;
    this.#reader = new DictionaryReader(snapshots.store, emptyDictionary(type));
  }

  /** Opens a store's dictionary of that name, which is empty if it is new. Nothing is written until `add`. */
  static async open<Type extends GlobalKeyType = "text">(
    store: Store,
    name: string,
    options: GlobalDictionaryOptions<Type> = {},
  ): Promise<GlobalDictionary<Type>> {
    if (typeof name !== "string" || name === "") {
      throw new TriecubeError(
        "INVALID_ARGUMENT",
        `${describeValue(name)} is no name for a dictionary. Give some text.`,
      );
    }
    const snapshots = new Snapshots(store);
    const snapshot = await snapshots.newest();
    const type = (options.type ?? snapshot.dictionaries.get(name)?.keyType ?? "text") as Type;
    if (!KEY_TYPES.includes(type)) {
      throw new TriecubeError(
        "UNSUPPORTED",
        `A GlobalDictionary holds ${KEY_TYPES.join(", ")} values, and ${JSON.stringify(name)} would hold ${type}. Use text, or query the cube.`,
      );
    }
    const dictionary = new GlobalDictionary(snapshots, name, type);
    dictionary.#follow(snapshot);
    return dictionary;
  }

  /** How many ids it had given out at the last call: 0 to `size - 1`, those of removed values included. */
  get size(): number {
    return this.#reader.state.size;
  }

  /** The size of its files at the last call. */
  get byteLength(): number {
    return dictionaryBytes(this.#reader.state);
  }

  /** Gives each value's id, and new values the next free ids. They are durable once it resolves. */
  async add(values: KeyInputs<Type>): Promise<Uint32Array> {
    const { keys, spread } = distinctKeys(values, this.type);
    const written = new Set<string>();
    let staged = undefined as Staged | undefined;
    const snapshot = await this.#snapshots.commit("add", async (base, restage) => {
      refusePublished(this.#snapshots.store, base);
      const { state } = this.#follow(base);
      // A race that was lost to a change of something else costs no work.
      if (!staged || restage || JSON.stringify(staged.before.runs) !== JSON.stringify(state.runs)) {
        staged = await this.#stage(state, keys, written);
      }
      const { size, runs } = staged.after;
      // The caller may keep these ids outside any cube, so from now on upkeep leaves the dictionary alone.
      if (size === state.size && (state.pinned === "all" || columnLength(keys) === 0)) return undefined;
      return { dictionaries: new Map(base.dictionaries).set(this.name, { ...state, size, runs, pinned: "all" }) };
    });
    // Files of lost races, and of a run that was merged at once, would otherwise wait a day for a vacuum.
    for (const path of pathsOf(this.#follow(snapshot).state)) written.delete(path);
    await Promise.allSettled([...written].map((path) => this.#snapshots.store.delete(path)));
    return spread((staged as Staged).ids);
  }

  /** Gives each value's id, or `MISSING`, and adds nothing. */
  async encode(values: KeyInputs<Type>): Promise<Uint32Array> {
    const { keys, spread } = distinctKeys(values, this.type);
    return spread((await this.#read((reader) => reader.lookUp(keys))).ids);
  }

  /** Gives each id's value. Refuses an id that the dictionary lacks. */
  async decode(ids: Iterable<number>): Promise<KeyOutput<Type>[]> {
    const list = ids instanceof Uint32Array ? ids.slice() : [...(requireIterable(ids) as Iterable<number>)];
    return keysToValues(await this.#read((reader) => reader.decode(list)), this.type);
  }

  /** The whole value-to-id table, in batches of a bounded size and in no promised order. */
  async *entries(): AsyncGenerator<{ values: KeyOutput<Type>[]; ids: Uint32Array }> {
    for await (const { keys, ids } of exportEntries(this.#snapshots, this.name)) {
      yield { values: keysToValues(keys, this.type), ids };
    }
  }

  /** Reads every file, and throws `CORRUPT` unless all checksums hold and all values and ids are unique. */
  verify(): Promise<void> {
    return this.#read(({ state }) => verifyDictionary(this.#snapshots.store, this.name, state));
  }

  #read<Result>(work: (reader: DictionaryReader) => Promise<Result>): Promise<Result> {
    return this.#snapshots.read((snapshot) => work(this.#follow(snapshot)));
  }

  /** A reader of the dictionary in a snapshot. */
  #follow(snapshot: Snapshot): DictionaryReader {
    const state = forKeyType(snapshot.dictionaries.get(this.name), this.type);
    requireSameKeyType(this.name, state, this.type);
    const reader = state === this.#reader.state ? this.#reader : new DictionaryReader(this.#snapshots.store, state);
    // Of calls that overlap, a slow one may bring an older snapshot, which must not take `size` back.
    if (snapshot.version >= this.#seen.version || snapshot.time > this.#seen.time) {
      this.#reader = reader;
      this.#seen = snapshot;
    }
    return reader;
  }

  /** Stores the new keys, and notes the files that it wrote. */
  async #stage(before: DictionaryState, keys: Utf8Column, written: Set<string>): Promise<Staged> {
    const { store } = this.#snapshots;
    const { ids, part } = await numberPart(store, before, { keys });
    const appended = appendParts(this.name, before, [part]).state;
    const after = part.size > 0 ? await mergeRuns(store, appended) : before;
    const old = new Set(pathsOf(before));
    for (const path of [appended, after].flatMap(pathsOf)) if (!old.has(path)) written.add(path);
    return { before, after, ids: ids[0] };
  }
}
