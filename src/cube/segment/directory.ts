// A segment's directory is the last block of its file, so that the manifest needs only a short entry for it.
import { checksum } from "../../kernel/checksum.ts";
import { type BlockWriter, readJsonBlock } from "../../store/blocks.ts";
import { inParallel } from "../../store/in-parallel.ts";
import { DATA_FOLDER } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import type { Segment, SegmentDirectory, SegmentEntry } from "./segment.ts";

/** A directory stays in memory for as long as some snapshot holds its entry. */
const opened = new WeakMap<SegmentEntry, Segment>();

/** A number that is the same for segments that hold the same columns, which are those that can merge. */
export function layoutOf(segment: SegmentEntry): number {
  if (segment.layout !== undefined) return segment.layout;
  const { dimensions, distinct, measures, rowTable } = segment as Segment;
  const values = rowTable ? [rowTable.columns.filter(({ type }) => type)] : [];
  const names = [dimensions, distinct, measures, ...values].map((columns) => columns.map(({ name }) => name).sort());
  return checksum(new TextEncoder().encode(JSON.stringify(names)));
}

/** Ends a segment's file with its directory, and stores it. */
export async function saveSegment(store: Store, writer: BlockWriter, segment: Segment): Promise<Segment> {
  const { file, bytes, rows, days, undated, load, textBytes, ...directory } = segment;
  const footer = writer.addJson(directory);
  const saved = { file: await writer.save(store, DATA_FOLDER), bytes: writer.byteLength };
  return { ...segment, ...saved, layout: layoutOf(segment), footer };
}

/** What the manifest keeps of a segment. One of format 1 has no footer, so its entry is all of it. */
export function entryOf(segment: SegmentEntry): SegmentEntry {
  if (!segment.footer || !("cuboids" in segment)) return segment;
  const { file, bytes, rows, days, undated, load, textBytes, layout, footer } = segment;
  const entry = {
    file,
    bytes,
    rows,
    days,
    undated,
    ...(load !== undefined && { load }),
    ...(textBytes && { textBytes }),
    layout,
    footer,
  };
  opened.set(entry, segment as Segment);
  return entry;
}

const ifOpen = (entry: SegmentEntry): Segment | undefined =>
  "cuboids" in entry ? (entry as Segment) : opened.get(entry);

/** A segment with its directory, which is read once. */
export async function openSegment(store: Store, entry: SegmentEntry): Promise<Segment> {
  const known = ifOpen(entry);
  if (known || !entry.footer) return known as Segment;
  const directory = await readJsonBlock<SegmentDirectory>(store, entry.file, entry.footer);
  // Another query may have read it meanwhile.
  const segment = opened.get(entry) ?? { ...directory, ...entry };
  opened.set(entry, segment);
  return segment;
}

/** Opens many, a few at a time. */
export async function openSegments(store: Store, entries: readonly SegmentEntry[]): Promise<Segment[]> {
  const known = entries.map(ifOpen);
  return known.includes(undefined) ? inParallel(entries, (entry) => openSegment(store, entry)) : (known as Segment[]);
}
