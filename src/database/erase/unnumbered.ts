// A local column of a cube with no time column has no stored dictionary, so only its rows can tell who is in it.
import { markUnlisted } from "../../cube/columns/mark-unlisted.ts";
import type { DistinctColumn } from "../../cube/model/schema.ts";
import { RowColumnReader } from "../../cube/rows/read-piece.ts";
import { openSegments } from "../../cube/segment/directory.ts";
import { findRowColumn, hasRows } from "../../cube/segment/pages.ts";
import type { Store } from "../../store/store.ts";
import { pack } from "../../values/packed.ts";
import { type CubeState, cubesOf, type StoreContents } from "../state/cube-state.ts";
import { idColumnOf, storedForms } from "./spellings.ts";

/** The files of the segments that hold some of the texts in such a column, and those texts. */
export interface Unnumbered {
  files: Set<string>;
  texts: Set<string>;
}

async function search(store: Store, cube: CubeState, name: string, texts: readonly string[], found: Unnumbered) {
  const column = idColumnOf(cube.schema, name);
  const forms = texts.flatMap((text) => storedForms(text, column).map((form) => ({ text, form })));
  const sought = pack(
    forms.map(({ form }) => form),
    column.type,
  );
  for (const segment of await openSegments(store, cube.segments)) {
    if (!hasRows(segment) || findRowColumn(segment, name, "numbers", "text") < 0) continue;
    const isAbsent = markUnlisted(sought, (await new RowColumnReader(store, cube.schema, segment).values(name)).values);
    for (const { text } of forms.filter((_, i) => !isAbsent[i + 1])) {
      found.files.add(segment.file);
      found.texts.add(text);
    }
  }
}

export async function findUnnumbered(
  store: Store,
  contents: StoreContents,
  columns: ReadonlyMap<string, DistinctColumn[]>,
  texts: readonly string[],
): Promise<Unnumbered> {
  const found: Unnumbered = { files: new Set(), texts: new Set() };
  for (const cube of cubesOf(contents).filter(({ schema }) => !schema.time)) {
    for (const { column, scope } of columns.get(cube.schema.name) ?? []) {
      if (scope === "local") await search(store, cube, column, texts, found);
    }
  }
  return found;
}
