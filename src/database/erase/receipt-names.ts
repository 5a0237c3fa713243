// A receipt keeps its file's path, which may be named after a user, as in `user_id=101/part-0.csv`.
import type { PagedList } from "../../store/paged-list.ts";
import type { Store } from "../../store/store.ts";
import { canonicalId } from "../../values/id-spellings.ts";
import { ERASED_NAME, type Receipt } from "../state/cube-state.ts";

/** A shorter name equals an id by chance, as the `2026` of a folder does. */
const SHORTEST_NAME = 5;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The receipts without the paths in which a partition's value, a folder or a file is one of the `texts`. */
export async function eraseReceiptNames(
  store: Store,
  receipts: PagedList<Receipt>,
  texts: readonly string[],
): Promise<PagedList<Receipt>> {
  const ids = new Set(texts.map((text) => canonicalId(text.trim())));
  const isId = (text: string): boolean => ids.has(canonicalId(decoded(text)));
  const namesId = (part: string): boolean =>
    part.includes("=")
      ? isId(part.slice(part.indexOf("=") + 1))
      : [part, part.replace(/\.\w+(\.(gz|zst))?$/, "")].some((name) => name.length >= SHORTEST_NAME && isId(name));
  const isNamed = ({ name }: Receipt): boolean => name.split(/[\\/]/).some(namesId);
  const all = await receipts.read(store);
  if (!all.some(isNamed)) return receipts;
  return receipts.with(all.map((receipt) => (isNamed(receipt) ? { ...receipt, name: ERASED_NAME } : receipt)));
}
