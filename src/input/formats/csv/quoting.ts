// Finds how a file quotes its fields, by trying each way that its text suggests.
import type { InputKernel } from "../../batch/batch-builder.ts";
import type { CsvLayout } from "../../batch/split.ts";
import { type CsvSyntax, fits, peekRows } from "./peek.ts";

type Quoting = CsvLayout["quoting"];

/** So many rows of the right width make a reading likely. */
export const CONVINCING_ROWS = 4;

const QUOTE = 0x22;
const decoder = new TextDecoder();

/** Commas and semicolons are common in text, so whoever separates fields with them must quote. */
const mayLackQuoting = (delimiter: string): boolean => !",;".includes(delimiter);

/** The ways with backslashes that some text has a use for. */
function escapesIn(text: string, delimiter: string): Quoting[] {
  const hasQuotedField = text.includes(`${delimiter}"`) || /^"/m.test(text);
  const protectsSeparator = text.includes(`\\${delimiter}`) || /\\[\r\n]/.test(text);
  const ways: (Quoting | false)[] = [
    hasQuotedField && text.includes('\\"') && "backslash",
    protectsSeparator && (!hasQuotedField || mayLackQuoting(delimiter)) && "escaped",
  ];
  return ways.filter((way) => way !== false);
}

/** The way in which `body` has the fewest bad rows, and then the most rows. A header with quotes shows that quotes are no text. */
export function findQuoting(
  kernel: InputKernel,
  body: Uint8Array,
  isLast: boolean,
  syntax: CsvSyntax,
  header: string,
): Quoting {
  const text = decoder.decode(body);
  const mayBeText = mayLackQuoting(syntax.delimiter) && !header.includes('"');
  const others = escapesIn(text, syntax.delimiter);
  if (mayBeText && text.includes('"')) others.push("none");
  const usual = mayBeText ? "lenient" : "double";
  if (!others.length) return usual;
  const trials = ["double" as const, ...others].map((quoting) => {
    const rows = peekRows(kernel, body, { ...syntax, quoting }, Infinity, isLast);
    const good = rows.filter((row) => fits(row, syntax.width)).length;
    const isUnclosed = isLast && body.subarray(rows.at(-1)?.end).includes(QUOTE);
    return { quoting, good, bad: rows.length - good + Number(isUnclosed) };
  });
  const [best] = trials.toSorted((a, b) => a.bad - b.bad || b.good - a.good);
  // Quotes that some row needs are no text.
  const isProven = trials.some(({ quoting, bad }) => quoting === "none" && bad > best.bad);
  return best.quoting === "double" && !isProven ? usual : best.quoting;
}

/** A way with backslashes in which `rest`, which starts with a bad row, has none. */
export function mendingQuoting(kernel: InputKernel, rest: Uint8Array, syntax: CsvSyntax): Quoting | undefined {
  if (syntax.isLog || syntax.quoting === "backslash" || syntax.quoting === "escaped") return undefined;
  return escapesIn(decoder.decode(rest), syntax.delimiter).find((quoting) => {
    const rows = peekRows(kernel, rest, { ...syntax, quoting }, CONVINCING_ROWS, false);
    const isSafe = quoting === "backslash" || syntax.quoting !== "double";
    return isSafe && rows.length > 0 && rows.every((row) => fits(row, syntax.width));
  });
}
