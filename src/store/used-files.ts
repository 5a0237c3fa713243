// Which files a version needs, and which a commit adds and releases.
import { isGeneratedPath } from "./layout.ts";
import type { Contents, Snapshot } from "./manifest.ts";
import { listsOf } from "./manifest-lists.ts";
import { type ListPiece, pagesOf, readPieces } from "./paged-list.ts";
import type { Store } from "./store.ts";

/** Paths with their sizes. A size that no list gives counts as 0. */
export type FileSizes = Map<string, number>;

const namedFiles = new WeakMap<object, [path: string, bytes: number][]>();

function findFiles(value: unknown): [path: string, bytes: number][] {
  if (typeof value !== "object" || value === null) return [];
  const { file, path = file, bytes = 0 } = value as { file?: unknown; path?: unknown; bytes?: number };
  if (typeof path === "string" && isGeneratedPath(path)) return [[path, bytes]];
  return Object.values(value).flatMap(findFiles);
}

function addItemFiles(files: FileSizes, items: readonly object[]): void {
  for (const item of items) {
    const named = namedFiles.get(item) ?? findFiles(item);
    namedFiles.set(item, named);
    for (const [path, bytes] of named) files.set(path, bytes);
  }
}

function addPages(files: FileSizes, pieces: readonly ListPiece<object>[]): void {
  for (const { path, block } of pagesOf(pieces)) files.set(path, block[0] + block[1]);
}

/** Every data file that the contents need. Those of a snapshot include the pages of its arrays. */
export async function filesOf(store: Store, contents: Contents | Snapshot): Promise<FileSizes> {
  const files: FileSizes = new Map();
  for (const list of ("lists" in contents ? contents.lists : listsOf(contents)).values()) {
    addItemFiles(files, await list.read(store));
    addPages(files, list.pieces);
  }
  return files;
}

/** The parts of `pieces` that `others` lack. */
function piecesBeyond(pieces: readonly ListPiece<object>[], others: readonly ListPiece<object>[]): ListPiece<object>[] {
  const items = new Set(others.map((other) => !other.page && other.item));
  return pieces.flatMap((piece): ListPiece<object>[] => {
    if (!piece.page) return items.has(piece.item) ? [] : [piece];
    let rest = [piece];
    for (const other of others) {
      if (other.page !== piece.page) continue;
      rest = rest
        .flatMap((part) => [
          { ...part, end: Math.min(part.end, other.start) },
          { ...part, start: Math.max(part.start, other.end) },
        ])
        .filter(({ start, end }) => start < end);
    }
    return rest;
  });
}

/**
 * The files that `after` has and `before` lacks, and the reverse. It looks only at the items that differ, so a file that
 * an unchanged item names too may be among them.
 */
export async function changedFiles(
  store: Store,
  before: Snapshot["lists"],
  after: Snapshot["lists"],
): Promise<{ added: FileSizes; released: FileSizes }> {
  const filesBeyond = async (lists: Snapshot["lists"], others: Snapshot["lists"]): Promise<FileSizes> => {
    const files: FileSizes = new Map();
    for (const [name, list] of lists) {
      if (list === others.get(name)) continue;
      addItemFiles(files, await readPieces(store, piecesBeyond(list.pieces, others.get(name)?.pieces ?? [])));
      addPages(files, list.pieces);
    }
    return files;
  };
  const [added, released] = [await filesBeyond(after, before), await filesBeyond(before, after)];
  for (const path of added.keys()) if (released.delete(path)) added.delete(path);
  return { added, released };
}

export function totalBytes(files: Iterable<[path: string, bytes: number]>): number {
  let total = 0;
  for (const [, bytes] of files) total += bytes;
  return total;
}
