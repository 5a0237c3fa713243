// The JSON of a manifest, in both directions.
import type { BlockRef } from "./blocks.ts";
import { inParallel } from "./in-parallel.ts";
import type { Contents, DictionaryState, Snapshot, Stamp } from "./manifest.ts";
import { type DictionaryEntry, fromDictionaryEntries, listName, listsOf, RUNS_LIST } from "./manifest-lists.ts";
import { jsonOf, type ListPiece, type Page, PagedList, pagesOf, readPage } from "./paged-list.ts";
import type { Store } from "./store.ts";

interface StoredList {
  pages: [path: string, block: BlockRef, count: number][];
  /** Slices of pages, and items that are in no page. */
  pieces: ([page: number, start: number, end: number] | [item: object])[];
}

interface StoredCubeState {
  /** The keys that are not lists. */
  state: object;
  /** The lists that every reader needs. */
  lists: Record<string, StoredList>;
  /** The lists that are read only on demand. */
  lazyLists: Record<string, StoredList>;
}

type Unstamped = Omit<Snapshot, keyof Stamp>;
type Facts = Omit<Unstamped, keyof Contents | "lists">;
type ManifestBody = Facts & { runs: StoredList; cubes: [string, StoredCubeState][] };
type Format1Body = Facts & {
  dictionaries: [string, DictionaryState][];
  cubes: [string, { state: { receipts: object[] } }][];
};

function storeList({ pieces }: PagedList<object>): StoredList {
  const pages = pagesOf(pieces);
  return {
    pages: pages.map(({ path, block, count }) => [path, block, count]),
    pieces: pieces.map((piece) => (piece.page ? [pages.indexOf(piece.page), piece.start, piece.end] : [piece.item])),
  };
}

export function toManifestBody({ version, id, dictionaries, cubes, lists, ...facts }: Snapshot): ManifestBody {
  const stored = (name: string): StoredList => storeList(lists.get(name) as PagedList<object>);
  const storeCube = (cube: string, state: object): StoredCubeState => {
    const result = { state: {} as Record<string, unknown>, lists: {}, lazyLists: {} } satisfies StoredCubeState;
    for (const [key, value] of Object.entries(state)) {
      const group = value instanceof PagedList ? result.lazyLists : Array.isArray(value) ? result.lists : undefined;
      if (group) Object.assign(group, { [key]: stored(listName(cube, key)) });
      else result.state[key] = value;
    }
    return result;
  };
  return {
    ...facts,
    runs: stored(RUNS_LIST),
    cubes: Array.from(cubes, ([cube, state]) => [cube, storeCube(cube, state as object)]),
  };
}

/** Takes over the pages that `known` has too, so that they are not read again. */
function parseList({ pages, pieces }: StoredList, known?: PagedList<object>): ListPiece<object>[] {
  const shared = new Map(pagesOf(known?.pieces ?? []).map((page) => [page.path, page]));
  const own = pages.map(([path, block, count]): Page<object> => shared.get(path) ?? { path, block, count });
  return pieces.map((piece) =>
    piece.length === 1 ? { item: piece[0] } : { page: own[piece[0]], start: piece[1], end: piece[2] },
  );
}

/** Reads a list. An item that `known` has too is the same object, so that what is cached for it stays. */
async function loadList(store: Store, stored: StoredList, known?: PagedList<object>): Promise<PagedList<object>> {
  const pieces = parseList(stored, known);
  const pages = new Set(pagesOf(pieces));
  const moved = (known?.pieces ?? []).flatMap((piece) => {
    if (!piece.page) return [piece.item];
    return pages.has(piece.page) ? [] : (piece.page.items?.slice(piece.start, piece.end) ?? []);
  });
  const byText = new Map(moved.map((item) => [jsonOf(item), item]));
  const same = (item: object): object => (byText.size > 0 && byText.get(jsonOf(item))) || item;
  await inParallel(
    [...pages].filter(({ items }) => !items),
    async (page) => {
      page.items = (await readPage(store, page)).map(same);
    },
  );
  return new PagedList(pieces.map((piece) => (piece.page ? piece : { item: same(piece.item) })));
}

export async function fromManifestBody(store: Store, body: ManifestBody, known?: Snapshot): Promise<Unstamped> {
  const { runs, cubes: storedCubes, ...facts } = body;
  const lists = new Map<string, PagedList<object>>();
  const load = async (name: string, stored: StoredList): Promise<readonly object[]> => {
    const list = await loadList(store, stored, known?.lists.get(name));
    lists.set(name, list);
    return list.read(store);
  };
  const loadCube = async ([cube, stored]: [string, StoredCubeState]): Promise<[string, object]> => {
    const lazy = Object.entries(stored.lazyLists).map(([key, list]) => {
      const name = listName(cube, key);
      lists.set(name, new PagedList(parseList(list, known?.lists.get(name))));
      return [key, lists.get(name)];
    });
    const read = Object.entries(stored.lists).map(async ([key, list]) => [key, await load(listName(cube, key), list)]);
    return [cube, { ...stored.state, ...Object.fromEntries([...lazy, ...(await Promise.all(read))]) }];
  };
  const [entries, cubes] = await Promise.all([load(RUNS_LIST, runs), Promise.all(storedCubes.map(loadCube))]);
  return { ...facts, dictionaries: fromDictionaryEntries(entries as DictionaryEntry[]), cubes: new Map(cubes), lists };
}

/** Format 1 has every list in the manifest itself. The next commit moves the long ones to pages. */
export function fromFormat1Body({ dictionaries, cubes, ...facts }: Format1Body): Unstamped {
  const contents = {
    dictionaries: new Map(dictionaries),
    cubes: new Map(cubes.map(([name, { state }]) => [name, { ...state, receipts: PagedList.of(state.receipts) }])),
  };
  return { ...facts, ...contents, lists: listsOf(contents) };
}
