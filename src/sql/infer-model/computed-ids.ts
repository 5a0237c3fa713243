// A bitmap of an expression, as in `bitmap_agg(lower(email))`, takes a computed column that has ids.
import { TriecubeError } from "../../errors.ts";
import { bindRowExpression, type NamedColumn } from "../../expression/row-expression.ts";
import { column, type Expression, keyOf, rewrite } from "../../expression/tree.ts";
import { quoteName } from "../../values/names.ts";
import type { ColumnType } from "../../values/types.ts";
import { printExpression } from "../explain/print-expression.ts";

/** A column that holds a stored expression, if some SQL over `columns` means exactly that. The SQL is also its name. */
export async function computedColumn(stored: Expression, columns: NamedColumn[]): Promise<NamedColumn | undefined> {
  const quoted = rewrite(stored, (node) =>
    node.kind === "column" ? column(quoteName(node.name), node.type) : undefined,
  );
  const sql = printExpression(quoted);
  if (stored.kind !== "call" || columns.some(({ name }) => name === sql)) return undefined;
  try {
    return keyOf(await bindRowExpression(sql, columns)) === keyOf(stored)
      ? { name: sql, type: stored.type as ColumnType }
      : undefined;
  } catch (error) {
    if (error instanceof TriecubeError) return undefined;
    throw error;
  }
}
