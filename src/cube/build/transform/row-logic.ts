// Applies a model's joins, filter and computed columns to a batch.
import { TriecubeError } from "../../../errors.ts";
import { translate } from "../../columns/loops.ts";
import { dropRows, type Table, type TableColumn } from "../../columns/table.ts";
import { qualified } from "../../model/lookups.ts";
import type { LookupSchema } from "../../model/schema.ts";
import { computeColumn, type Formulas, markDropped } from "./expressions.ts";
import { matchRows } from "./join.ts";

/** Adds columns to a table when they are first asked for, so that joins and formulas may use each other. */
class Deriver {
  readonly #table: Table;
  readonly #formulas: Formulas;
  readonly #lookups: ReadonlyMap<string, Table>;
  readonly #matches = new Map<LookupSchema, Uint32Array>();
  readonly #started = new Set<string>();

  constructor(table: Table, formulas: Formulas, lookups: ReadonlyMap<string, Table>) {
    this.#table = table;
    this.#formulas = formulas;
    this.#lookups = lookups;
  }

  columns(names: readonly string[]): TableColumn[] {
    return names.map((name) => {
      const column = this.#table.columns.get(name) ?? this.#derive(name);
      this.#table.columns.set(name, column);
      return column;
    });
  }

  #derive(name: string): TableColumn {
    if (this.#started.has(name)) {
      throw new TriecubeError("INVALID_MODEL", `"${name}" depends on itself. Change the computed columns or the keys.`);
    }
    this.#started.add(name);
    const formula = this.#formulas.computed.get(name);
    if (formula) return computeColumn(formula, this.columns(formula.columns), this.#table.rows);
    const [[lookup, own]] = this.#formulas.schema.lookups.flatMap((lookup) =>
      lookup.columns.filter((own) => qualified(lookup, own) === name).map((own) => [lookup, own] as const),
    );
    const table = this.#lookups.get(lookup.name) as Table;
    const matches =
      this.#matches.get(lookup) ?? matchRows(lookup, table, this.columns(lookup.on.map(([host]) => host)));
    this.#matches.set(lookup, matches);
    const column = table.columns.get(own) as TableColumn;
    return { ...column, codes: translate(matches, column.codes) };
  }
}

/**
 * The rows that pass the filter, with the `wanted` columns. The filter runs first, so that it guards the formulas as
 * WHERE guards a SELECT list.
 */
export function applyRowLogic(
  input: Table,
  formulas: Formulas,
  lookups: ReadonlyMap<string, Table>,
  wanted: readonly string[],
): Table {
  let table = input;
  const { where } = formulas;
  if (where) {
    const inputs = new Deriver(table, formulas, lookups).columns(where.columns);
    table = dropRows(table, markDropped(where, inputs, table.rows));
  }
  const columns = table.rows > 0 ? new Deriver(table, formulas, lookups).columns(wanted) : [];
  return { rows: table.rows, columns: new Map(columns.map((column, i) => [wanted[i], column])) };
}
