// The spellings of one id. Files are read in the canonical one by assembly/input/id-spelling.ts, and a dictionary that
// was filled in some other way may hold any.
import type { ColumnType, DataType } from "./types.ts";

export const ID_TYPE: ColumnType = { kind: "text", id: true };

export const isIdType = (type: DataType): boolean => type.kind === "text" && type.id === true;

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const DASHLESS_UUID = /^[\da-f]{32}$/i;
const PADDING = /^[ \t\u00a0]+|(?<![ \t\u00a0])[ \t\u00a0]+$/g;
const WHOLE = /^-?(0|[1-9]\d*)$/;
const GROUPED = /^(-?[1-9]\d{0,2}([, '’\u00a0\u202f])\d{3}(?:\2\d{3})*)(\.0+)?$/;
const ZERO_FRACTION = /^(-?(?:0|[1-9]\d*))([.,]0+)$/;
const EXPONENT = /^-?\d([.,]\d+e[+-]?|e[+-])\d{1,3}$/i;
/** How a spreadsheet is told that digits are text, and how Windows and URNs write a UUID. */
const WRAPPED = /^(?:'(\d+)|="([^"]+)"|\{([\da-fA-F-]{36})\}|urn:uuid:([\da-fA-F-]{36}))$/;

/** A way to write ids: UUIDs in capitals, numbers with an exponent, or `mark|ending` for thousands and decimals. */
export type IdForm = "capitals" | "exponent" | "wrapped" | `${string}|${string}`;

/** pandas writes one zero, and the decimals of databases and warehouses have from 2 to 18 places. */
const COMMON_FORMS: IdForm[] = [
  "capitals",
  "exponent",
  ",|",
  ",|.00",
  "|,0",
  ...[1, 2, 3, 4, 6, 9, 10, 18].map((places): IdForm => `|.${"0".repeat(places)}`),
];

export const isUuid = (text: string): boolean => UUID.test(text);

const hasNoCase = (text: string): boolean => UUID.test(text) || DASHLESS_UUID.test(text);

/** The canonical spelling of an id that is written otherwise, and how it is written. */
export function respelledId(text: string): { id: string; form: IdForm } | undefined {
  if (WHOLE.test(text)) return undefined;
  if (hasNoCase(text)) return /[A-F]/.test(text) ? { id: text.toLowerCase(), form: "capitals" } : undefined;
  const [, cell = "", formula = cell, braced = "", urn = braced] = WRAPPED.exec(text) ?? [];
  if (formula || UUID.test(urn)) {
    const id = formula || urn;
    return { id: UUID.test(id) ? id.toLowerCase() : id, form: "wrapped" };
  }
  const [, groups, mark, zeros = ""] = GROUPED.exec(text) ?? [];
  if (groups) return { id: groups.replaceAll(mark, ""), form: `${mark}|${zeros}` };
  const [, digits, ending] = ZERO_FRACTION.exec(text) ?? [];
  if (digits) return { id: digits, form: `|${ending}` };
  const number = EXPONENT.test(text) ? Number(text.replace(",", ".")) : undefined;
  return Number.isSafeInteger(number) ? { id: String(number), form: "exponent" } : undefined;
}

/** The spelling in which an id is read: with no blanks around it, a whole number as its digits, and a UUID in lower case. */
export function canonicalId(text: string): string {
  const bare = text.replace(PADDING, "");
  return respelledId(bare)?.id ?? bare;
}

/** As R, Go and C write a float, as Java does, and as numpy and a spreadsheet do. */
function withExponents(digits: string): string[] {
  if (!Number.isSafeInteger(Number(digits))) return [];
  const [mantissa, exponent] = Number(digits).toExponential().split("e+");
  const signed = `+${exponent.padStart(2, "0")}`;
  const pointed = mantissa.includes(".") ? mantissa : `${mantissa}.0`;
  const padded = [`${pointed.padEnd(20, "0")}e${signed}`, `${pointed.padEnd(4, "0")}E${signed}`];
  return [`${mantissa}e${signed}`, `${mantissa}E${signed}`, `${pointed}E${exponent}`, ...padded];
}

/** How a canonical id is written in a form, if that changes it. */
export function spellIn(form: IdForm, id: string): string[] {
  if (form === "capitals") return hasNoCase(id) && /[a-f]/.test(id) ? [id.toUpperCase()] : [];
  if (form === "wrapped") {
    const cases = [id, ...spellIn("capitals", id)];
    const wrap = (text: string) =>
      UUID.test(id) ? [`{${text}}`, `urn:uuid:${text}`] : /^\d+$/.test(id) ? [`'${id}`] : [];
    return cases.flatMap((text) => [`="${text}"`, ...wrap(text)]);
  }
  if (!WHOLE.test(id)) return [];
  if (form === "exponent") return withExponents(id);
  const [mark, ending] = form.split("|");
  const spelled = (mark ? id.replace(/\B(?=(\d{3})+$)/g, mark) : id) + ending;
  return spelled === id ? [] : [spelled];
}

/** All that a stored column of ids may hold for the id that `text` spells, the canonical spelling first. */
export function idSpellings(text: string): string[] {
  const id = canonicalId(text);
  return [...new Set([id, text, ...COMMON_FORMS.flatMap((form) => spellIn(form, id))])];
}
