// Tells an object that wraps a list of rows, as `{"next": null, "items": [...]}` does, from a row that has a list.
import type { ListPath } from "../../batch/split.ts";
import type { Head } from "../text-scanner.ts";
import { JsonOutline, type Token } from "./outline.ts";

const TIME_KEY = /(?:^|[^a-z])(?:time|date|timestamp|ts|dt)$|_at$|[a-z](?:At|Time|Date|Timestamp)$/;
const TIME_VALUE = /^"\d{4}-\d\d-\d\d/;
const PERSON_KEY = /^(?:user|uid)$|(?:user|anonymous|distinct|visitor|device|customer|session|pseudo)[-_ ]?id$/i;
const ROWS_KEY = /^(?:batch|data|elements|entries|events|hits|items|logs|objects|records|results?|rows|values?)$/i;
/** As `logEvents` and `audit_records` are. A row may have such a list too, but then it has a time. */
const KIND_OF_ROWS_KEY = /(?:_events|_records|[a-z]Events|[a-z]Records)$/;
/** A first object that is longer than this is taken to be all of the file. */
const LONG_OBJECT_BYTES = 1 << 20;
const MANY_ELEMENTS = 10;
/** So much of an array tells whether its elements are wrappers. */
const ARRAY_BYTES = 1 << 13;

/** What the values in one part of the first object show. */
interface Traits {
  values: number;
  hasTime: boolean;
  hasPerson: boolean;
}

interface List extends Traits {
  path: ListPath;
  elements: number;
  /** Whether its elements are objects, other than records of a key and a value. */
  hasRows: boolean;
}

export const isTimeKey = (key: string): boolean => TIME_KEY.test(key);
export const isRowsKey = (key: string): boolean => ROWS_KEY.test(key);

const noTraits = (): Traits => ({ values: 0, hasTime: false, hasPerson: false });

function note(traits: Traits, key: string, { text }: Token): void {
  if (text === "null") return;
  traits.values++;
  traits.hasTime ||= isTimeKey(key) || TIME_VALUE.test(text);
  traits.hasPerson ||= PERSON_KEY.test(key);
}

/** The lists of the first value that lie in no list below the depth `top`, and what lies outside them. */
function surveyValue(text: Uint8Array, top: number): { outer: Traits; lists: List[]; end?: number } {
  const outline = new JsonOutline();
  const { path } = outline;
  const outer = noTraits();
  const lists: List[] = [];
  for (let token = outline.next(text, 0); token; token = outline.next(text, token.end)) {
    if (!path.length) return { outer, lists, end: token.end };
    const depth = path.indexOf(null, top) + 1;
    if (token.text === "[" && depth === path.length) {
      lists.push({ ...noTraits(), path: path.slice(0, -1), elements: 0, hasRows: false });
    }
    const list = depth ? lists[lists.length - 1] : undefined;
    if (token.kind === "value") note(list ?? outer, path.at(-1) ?? "", token);
    if (!list || path.length !== depth + 1) continue;
    if (token.kind === "open") list.elements++;
    if (token.kind === "key") list.hasRows ||= !/^"(?:key|value)"$/i.test(token.text);
  }
  return { outer, lists };
}

function wrapsRows(outer: Traits, list: List, isOnlyObject: boolean): boolean {
  const key = list.path.at(-1) ?? "";
  const isNamedAsRows = isRowsKey(key) || (!outer.hasTime && KIND_OF_ROWS_KEY.test(key));
  // What stands beside the rows may look like one: their totals, or who exported them and when.
  if (isOnlyObject && isNamedAsRows && list.hasTime && list.hasPerson && list.elements > 1) return true;
  if (outer.hasPerson && (outer.hasTime || !list.hasPerson)) return false;
  if (!list.hasRows) return isOnlyObject && isNamedAsRows && !list.values && !list.elements;
  if (!isOnlyObject) return list.hasTime && (isNamedAsRows || !outer.values);
  return list.hasTime || !outer.values || list.elements >= MANY_ELEMENTS || (isNamedAsRows && !outer.hasTime);
}

/** The keys that lead to the rows, `null` if the objects are rows themselves, or `undefined` if more text must tell. */
export function findWrappedRows({ text, isWhole }: Head): ListPath | null | undefined {
  const { outer, lists, end } = surveyValue(text, 0);
  if (end === undefined && !isWhole && text.length < LONG_OBJECT_BYTES) return undefined;
  const isOnlyObject = end === undefined || text.subarray(end).every((byte) => byte <= 0x20);
  const rank = (list: List): number => Number(list.hasTime) + Number(list.hasTime && list.hasPerson);
  const [best] = lists
    .filter((list) => wrapsRows(outer, list, isOnlyObject))
    .sort((a, b) => rank(b) - rank(a) || b.values - a.values);
  return best?.path ?? null;
}

/** The way to the rows of a file that is an array: its own elements, unless those are pages or tables that hold them. */
export function findListedRows({ text }: Head): ListPath {
  const { outer, lists } = surveyValue(text.subarray(0, ARRAY_BYTES), 1);
  const isBare = !outer.hasTime && !outer.hasPerson;
  return (isBare && lists.find((list) => list.hasPerson && wrapsRows(outer, list, false))?.path) || [];
}
