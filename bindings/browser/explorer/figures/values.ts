import { quoteName } from "../../../../src/values/names.ts";
import type { Figure } from "./figure.ts";
import { type FigureScope, rowsSql, textLiteral, valueText } from "./scope.ts";

export interface ValueSearch {
  scope: FigureScope;
  column: string;
  /** The SQL aggregate that ranks the values. */
  rank: string;
  limit: number;
  /** Text that the values hold, in any case. */
  search?: string;
}

/** A column's values, with the highest figures first. A value that is all of `search` comes before them. */
export const topValues: Figure<ValueSearch, { value: string | null; figure: number }[]> = {
  label: "Top values",
  async load({ rows }, { scope, column, rank, limit, search }) {
    const name = quoteName(column);
    const [text, wanted] = [`lower(${name}::text)`, search && `lower(${textLiteral(search)})`];
    const found = await rows(
      `select ${name} as value, ${rank} as figure\n${rowsSql(scope, wanted && `strpos(${text}, ${wanted}) > 0`)}\n` +
        `group by 1\norder by ${wanted ? `${text} = ${wanted} desc, ` : ""}2 desc nulls last, 1\nlimit ${limit}`,
    );
    return found.map(([value, figure]) => ({ value: valueText(value), figure: Number(figure) }));
  },
};
