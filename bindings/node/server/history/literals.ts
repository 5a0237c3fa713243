// Takes the values out of a query, and leaves what `advise` needs: its tables, columns and shape.
import type { Node, ScanToken } from "libpg-query";
import { parseSql } from "../../../../src/expression/parse/parser.ts";
import { namesOf } from "../../../../src/expression/parse/syntax.ts";
import { tokensOf, walk } from "../postgres/statements/tokens.ts";

/** A string, in any of its spellings, or a number. */
const LITERAL = /^(?:(?:[bxe]|u&)?'|\$(?!\d)|\.?\d)/i;
/** By function, the argument that names a unit or a format, and is no value. */
const FORMAT_ARGUMENT = new Map(
  Object.entries({ date_trunc: 0, date_part: 0, to_char: 1, to_date: 1, to_timestamp: 1 }),
);

interface Places {
  /** Of the constants that belong to the query's shape. */
  kept: Set<number | undefined>;
  /** For each constant that follows its type, as in `date '2026-01-01'`, the place of that type. */
  typeBefore: Map<number | undefined, number>;
}

function placesIn(statements: Node[]): Places {
  const places: Places = { kept: new Set(), typeBefore: new Map() };
  const keep = (node: Node | undefined): void => {
    if (node && "SortBy" in node) keep(node.SortBy.node);
    else if (node && "GroupingSet" in node) node.GroupingSet.content?.forEach(keep);
    else if (node && "A_Const" in node) places.kept.add(node.A_Const.location);
  };
  walk(statements, (node) => {
    // The sides of a UNION are not wrapped as nodes are.
    const lists = node as Partial<Record<"groupClause" | "sortClause" | "distinctClause" | "typmods", Node[]>>;
    for (const list of [lists.groupClause, lists.sortClause, lists.distinctClause, lists.typmods]) list?.forEach(keep);
    if ("FuncCall" in node) {
      keep(node.FuncCall.args?.[FORMAT_ARGUMENT.get(namesOf(node.FuncCall.funcname).at(-1) as string) ?? -1]);
    } else if ("A_Expr" in node && /^->>?$/.test(namesOf(node.A_Expr.name)[0])) keep(node.A_Expr.rexpr);
    else if ("TypeCast" in node && node.TypeCast.arg && "A_Const" in node.TypeCast.arg) {
      const [type, constant] = [node.TypeCast.typeName?.location ?? 0, node.TypeCast.arg.A_Const.location ?? 0];
      if (type < constant) places.typeBefore.set(constant, type);
    }
  });
  return places;
}

/** The query with no comments, and with a parameter for each literal. Equal literals share one, so GROUP BY still fits. */
export async function withoutLiterals(sql: string): Promise<string> {
  const { kept, typeBefore } = placesIn((await parseSql(sql)).statements);
  const tokens = await tokensOf(sql);
  const given = tokens.reduce(
    (most, { text }) => (/^\$\d+$/.test(text) ? Math.max(most, Number(text.slice(1))) : most),
    0,
  );
  const numbers = new Map<string, number>();
  const written: Pick<ScanToken, "start" | "end" | "text">[] = [];
  const join = (some: typeof written): string =>
    some.map(({ start, text }, i) => (i > 0 && start > some[i - 1].end ? ` ${text}` : text)).join("");
  for (const token of tokens) {
    if (!LITERAL.test(token.text) || kept.has(token.start)) {
      written.push(token);
      continue;
    }
    const isInterval = written.at(-1)?.text.toLowerCase() === "interval";
    const typeStart = isInterval ? written.at(-1)?.start : typeBefore.get(token.start);
    const type =
      typeStart === undefined ? [] : written.splice(written.findLastIndex(({ start }) => start <= typeStart));
    const key = join(type) + token.text;
    if (!numbers.has(key)) numbers.set(key, given + numbers.size + 1);
    const text = `$${numbers.get(key)}${type.length > 0 ? `::${join(type)}` : ""}`;
    written.push({ start: type[0]?.start ?? token.start, end: token.end, text });
  }
  // A unit may follow an interval's number, and not a parameter.
  return join(written).replace(/(?<=\$\d+::interval) (year|quarter|month|week|day|hour|minute|second)s?\b/gi, "");
}
