// A post's key is committed with its rows, so a client that sends the post again has it counted once.
import { toHex } from "../../store/layout.ts";
import { type Page, PagedList, readPage } from "../../store/paged-list.ts";
import type { Store } from "../../store/store.ts";
import type { PostKey } from "../state/cube-state.ts";

const KEPT_MS = 86_400_000;
const MOST_KEYS = 1_000_000;

/** For each page that has been searched, where each digest is. */
const indexes = new WeakMap<Page<PostKey>, Map<string, number>>();

/** Keys may be long and may hold personal data, so only 96 bits of their SHA-256 are kept. */
export async function digestOf(key: string): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(key)), 0, 12));
}

export async function findKey(
  store: Store,
  keys: PagedList<PostKey> | undefined,
  digest: string,
): Promise<PostKey | undefined> {
  for (const piece of keys?.pieces ?? []) {
    if (!piece.page) {
      if (piece.item[0] === digest) return piece.item;
      continue;
    }
    const items = await readPage(store, piece.page);
    const index = indexes.get(piece.page) ?? new Map(items.map(([other], at) => [other, at]));
    indexes.set(piece.page, index);
    const at = index.get(digest) ?? -1;
    if (at >= piece.start && at < piece.end) return items[at];
  }
  return undefined;
}

/** The keys with more added, and without the oldest slices that have had their day or are too many. */
export async function withKeys(
  store: Store,
  keys: PagedList<PostKey> = PagedList.of(),
  added: PostKey[],
): Promise<PagedList<PostKey>> {
  let expired = 0;
  for (const piece of keys.pieces) {
    const [, time] = piece.page ? (await readPage(store, piece.page))[piece.end - 1] : piece.item;
    const count = piece.page ? piece.end - piece.start : 1;
    if (time > Date.now() - KEPT_MS && keys.length - expired - count < MOST_KEYS) break;
    expired += count;
  }
  return (expired > 0 ? keys.slice(expired) : keys).append(added);
}
