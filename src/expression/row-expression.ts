// Expressions that stand alone: a model's computed columns and its row filter.
import type { Node } from "libpg-query";
import { foldName, suggestion } from "../values/names.ts";
import type { ColumnType, RowExpression } from "../values/types.ts";
import { inZone } from "../values/zones.ts";
import { Binder } from "./bind/binder.ts";
import { cast } from "./bind/coercion.ts";
import { compile } from "./compile.ts";
import { parseSql } from "./parse/parser.ts";
import { columnReferencesIn, soleExpression } from "./parse/syntax.ts";
import { quoted, type SqlText } from "./sql-text.ts";
import { column, type Expression } from "./tree.ts";

export interface NamedColumn {
  name: string;
  type: ColumnType;
}

export interface RowOptions {
  /** The zone of the timestamps. */
  zone?: string;
  /** Whether the expression must be true or false. */
  condition?: boolean;
  /** A type to which the result is cast. */
  type?: ColumnType;
}

/** Refuses anything but one expression. */
export async function parseExpression(sql: string): Promise<{ node: Node; text: SqlText }> {
  const { statements, text } = await parseSql(sql, "select ");
  const node = soleExpression(statements);
  if (node) return { node, text };
  throw text.error("INVALID_SQL", `${quoted(sql)} is not a single expression. Put names with spaces in double quotes.`);
}

function bindOver(node: Node, text: SqlText, columns: NamedColumn[], options: RowOptions): Expression {
  const resolve = (names: string[], location: number): Expression => {
    const wanted = names.join(".");
    const folded = foldName(wanted);
    const ofLookups = columns.filter(({ name }) => foldName(name).endsWith(`.${folded}`));
    const found =
      columns.find(({ name }) => name === wanted) ??
      columns.find(({ name }) => foldName(name) === folded) ??
      (ofLookups.length === 1 ? ofLookups[0] : undefined);
    if (found) return column(found.name, inZone(found.type, options.zone), location);
    if (ofLookups.length > 1) {
      const choices = ofLookups.map(({ name }) => name).join(" or ");
      throw text.error("INVALID_SQL", `Several lookups have ${quoted(wanted)}. Write ${choices}.`, location);
    }
    const known = columns.map(({ name }) => name);
    throw text.error("INVALID_SQL", `There is no column ${quoted(wanted)}.${suggestion(wanted, known)}`, location);
  };
  const binder = new Binder({ text, zone: options.zone, timeless: true }, { column: resolve });
  const bound = options.condition ? binder.condition(node, "A row filter") : binder.bind(node);
  return options.type ? cast(bound, options.type, binder.context) : bound;
}

/** The typed tree of an expression over a row. Names match in any case, and a lookup's name may be left out. */
export async function bindRowExpression(
  sql: string,
  columns: NamedColumn[],
  options: RowOptions = {},
): Promise<Expression> {
  const { node, text } = await parseExpression(sql);
  return bindOver(node, text, columns, options);
}

export async function compileRowExpression(
  sql: string,
  columns: NamedColumn[],
  options: RowOptions = {},
): Promise<RowExpression> {
  const { node, text } = await parseExpression(sql);
  return compile(bindOver(node, text, columns, options), text);
}

/** The columns that an expression names, before any type is known: in lower case unless quoted, and dotted. */
export async function columnsNamedBy(sql: string): Promise<string[]> {
  const { node } = await parseExpression(sql);
  return [...new Set(columnReferencesIn(node).map((names) => names.join(".")))];
}
