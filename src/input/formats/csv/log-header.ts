// The W3C's extended log format, as IIS and CloudFront write it: lines of `#`, one of which names the fields.
import { columnKey, uniqueNames } from "../../batch/column-names.ts";
import type { CsvLayout } from "../../batch/split.ts";
import type { TextCoding } from "../../source/byte-reader.ts";
import { type Head, LINE_FEED } from "../text-scanner.ts";

const DIRECTIVES = /^(?:#.*[\r\n]+)*?(#fields:?[ \t](.*))[\r\n]+(?:#.*[\r\n]+)*(.*)/i;

/** Gives `undefined` for other text. */
export function logLayout(head: Head, coding: TextCoding, given: string | undefined): CsvLayout | undefined {
  if (head.text[0] !== 0x23) return undefined;
  const [, header, list, row] = DIRECTIVES.exec(`${new TextDecoder().decode(head.text)}\n`) ?? [];
  if (!header) return undefined;
  const hasCommas = /^[^\s,]+, ?\S/.test(list.trim());
  const fields = uniqueNames(list.trim().split(hasCommas ? "," : /\s+/));
  const keys = fields.map(columnKey);
  const date = keys.indexOf("date");
  const hasInstant = date >= 0 && keys[date + 1] === "time" && !keys.includes("timestamp");
  const delimiter = given ?? (row.includes("\t") ? "\t" : hasCommas ? "," : " ");
  const hasSpareEnd = row.endsWith(delimiter) && row.split(delimiter).length === fields.length + 1;
  return {
    format: "csv",
    ...coding,
    columns: hasInstant ? [...fields, "timestamp"] : fields,
    // The scanner passes over lines of `#`, these as well as later ones.
    start: head.start,
    lines: 0,
    isDivisible: head.text.includes(LINE_FEED),
    delimiter,
    padded: false,
    quoting: "lenient",
    width: fields.length + Number(hasSpareEnd),
    header,
    isLog: true,
    ...(hasInstant && { dateField: date }),
  };
}
