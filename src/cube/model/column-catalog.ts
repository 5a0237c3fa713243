import { columnKey } from "../../input/batch/column-names.ts";
import { suggestion } from "../../values/names.ts";
import type { ColumnType } from "../../values/types.ts";
import { modelError, quotedName } from "./errors.ts";

/** A column that a model may name, and what is known of its type. */
export interface KnownColumn {
  name: string;
  type: ColumnType;
}

export const UNKNOWN_TYPE: ColumnType = { kind: "unknown" };

const LISTED_NAMES = 20;

/** Finds columns by the names that a model gives them, and remembers which were asked for. */
export class ColumnCatalog {
  readonly #columns = new Map<string, KnownColumn>();
  /** Lookups' columns by their unqualified names, `null` where two lookups have one. */
  readonly #unqualified = new Map<string, KnownColumn | null>();
  readonly #used = new Set<KnownColumn>();
  readonly #open: boolean;
  readonly #unreadable: string[];

  /** An `open` catalog takes any name, for input whose columns are not all known before it is read. */
  constructor(open: boolean, unreadable: string[] = []) {
    this.#unreadable = unreadable.map(columnKey);
    this.#open = open;
  }

  /** The columns in the order in which they were added. */
  get all(): KnownColumn[] {
    return [...this.#columns.values()];
  }

  /** Those that were asked for. */
  get used(): KnownColumn[] {
    return this.all.filter((column) => this.#used.has(column));
  }

  has(name: string): boolean {
    return this.#columns.has(columnKey(name));
  }

  /** The first spelling and type of a name stay. */
  add(name: string, type: ColumnType, unqualified?: string): KnownColumn {
    const column = this.#columns.get(columnKey(name)) ?? { name, type };
    this.#columns.set(columnKey(name), column);
    if (unqualified !== undefined) {
      this.#unqualified.set(columnKey(unqualified), this.#unqualified.has(columnKey(unqualified)) ? null : column);
    }
    return column;
  }

  /** The column's own spelling. `place` is where the model names it. */
  find(name: string, place: string): string {
    let column = this.#columns.get(columnKey(name)) ?? this.#unqualified.get(columnKey(name));
    if (column === null) {
      throw modelError(place, `names ${quotedName(name)}, which two lookups have. Write it as lookup.column.`);
    }
    if (!column && !this.#open) throw this.#unknown(name, place);
    column ??= this.add(name.trim(), UNKNOWN_TYPE);
    this.#used.add(column);
    return column.name;
  }

  /** The spellings of a list, each once. */
  findAll(names: string[], place: string): string[] {
    return [...new Set(names.map((name) => this.find(name, place)))];
  }

  #unknown(name: string, place: string): Error {
    if (this.#unreadable.includes(columnKey(name))) {
      return modelError(
        place,
        `names ${quotedName(name)}, which is of a type that triecube does not read. Convert it, or do without it.`,
      );
    }
    const names = this.all.map((column) => column.name);
    const listed = `${names.slice(0, LISTED_NAMES).join(", ")}${names.length > LISTED_NAMES ? " and more" : ""}`;
    const help = suggestion(name, names) || ` The columns are ${listed}.`;
    return modelError(place, `names ${quotedName(name)}, and there is no such column.${help}`);
  }
}
