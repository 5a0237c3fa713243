// Writes a cube's segments and lookups again, as its public schema has them.
import { readLookupTable, type StoredLookup, writeLookup } from "../../cube/build/extract/stored-lookup.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { openSegment } from "../../cube/segment/directory.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import { rewriteSegments } from "../../cube/write/rewrite.ts";
import type { Store } from "../../store/store.ts";
import { type CubeState, emptyCube } from "../state/cube-state.ts";
import type { Secret } from "./secret.ts";

export interface CubeCopy {
  source: Store;
  target: Store;
  secret: Secret;
  cube: CubeState;
  schema: CubeSchema;
  /** The `shuffleSide` of each dictionary whose ids get new numbers. */
  sides: ReadonlyMap<string, number>;
}

/** The published cube. Files of the `earlier` copy that would come out the same are used again. */
export async function copyCube(copy: CubeCopy, earlier: CubeState | undefined): Promise<CubeState> {
  const { source, target, secret, cube, schema, sides } = copy;
  const shuffled = schema.distinct.flatMap(({ column, dictionary }) =>
    dictionary !== null && sides.has(dictionary) ? { column, dictionary, side: sides.get(dictionary) as number } : [],
  );
  const renumberings = shuffled.map(
    async ({ column, dictionary, side }) => [column, await secret.renumbering(dictionary, side)] as const,
  );
  const renumberIds = new Map(await Promise.all(renumberings));

  const earlierFiles = new Map(earlier?.origins?.map(({ origin, file }) => [origin, file]));
  const origins: NonNullable<CubeState["origins"]> = [];
  async function copyOf<Stored extends { file: string }>(
    original: Stored,
    held: Map<string, Stored>,
    write: () => Promise<Stored>,
  ) {
    const origin = await secret.digest([original.file, schema, shuffled]);
    const copied = held.get(earlierFiles.get(origin) ?? "") ?? (await write());
    origins.push({ origin, file: copied.file });
    return copied;
  }

  async function writeSegmentCopy(entry: SegmentEntry): Promise<SegmentEntry> {
    const stored = (await openSegment(source, entry)).cuboids;
    const narrowed = stored.map(({ dimensions }) => dimensions.filter((name) => schema.dimensions.includes(name)));
    const cuboids = [...new Map(narrowed.map((dimensions) => [JSON.stringify(dimensions), dimensions])).values()];
    return (await rewriteSegments(source, schema, [entry], { target, cuboids, renumberIds })) as SegmentEntry;
  }

  async function writeLookupCopy(stored: StoredLookup, shown: string[]): Promise<StoredLookup> {
    const { rows, columns } = await readLookupTable(source, stored);
    return writeLookup(target, { rows, columns: new Map([...columns].filter(([name]) => shown.includes(name))) });
  }

  const copied: CubeState = { ...emptyCube(schema), published: true, origins };
  const heldSegments = new Map(earlier?.segments.map((entry) => [entry.file, entry]));
  for (const entry of cube.segments)
    copied.segments.push(await copyOf(entry, heldSegments, () => writeSegmentCopy(entry)));
  const heldLookups = new Map(earlier?.lookups.map(([, stored]) => [stored.file, stored]));
  for (const [name, stored] of cube.lookups) {
    const shown = schema.lookups.find((lookup) => lookup.name === name)?.columns;
    if (shown) copied.lookups.push([name, await copyOf(stored, heldLookups, () => writeLookupCopy(stored, shown))]);
  }
  return copied;
}
