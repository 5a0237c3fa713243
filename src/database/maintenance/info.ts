import { countedColumn } from "../../analysis/counted-column.ts";
import { describeSchema } from "../../cube/model/describe.ts";
import type { Model } from "../../cube/model/model.ts";
import { describeSpan } from "../../cube/segment/days.ts";
import { openSegments } from "../../cube/segment/directory.ts";
import type { Segment } from "../../cube/segment/segment.ts";
import { countKeys, dictionaryBytes } from "../../global-dictionary/state.ts";
import type { Snapshot } from "../../store/manifest.ts";
import type { Store } from "../../store/store.ts";
import { typeName } from "../../values/type-names.ts";
import { type CubeState, countRows, cubesOf, type DatabaseContext, listedDictionaries } from "../state/cube-state.ts";
import { formatSelection } from "../state/days.ts";

/** A cuboid, in one segment or over all that have it. */
export interface CuboidInfo {
  dimensions: string[];
  cells: number;
  bytes: number;
}

/** One file of a cube. */
export interface SegmentInfo {
  file: string;
  /** `FIRST..LAST`, or `null` if no row has a time. */
  days: string | null;
  rows: number;
  bytes: number;
  /** Of its row table, or `null` if it has none. */
  rowBytes: number | null;
  /** With no row table, the base cuboid is there and comes first. */
  cuboids: CuboidInfo[];
}

/** What a store holds of one cube. */
export interface CubeInfo {
  name: string;
  model: Model<never>;
  /** Every column that the cube reads or holds. */
  columns: { name: string; type: string }[];
  /** What analyses count by default, or `null` if the cube has no id. */
  countedColumn: string | null;
  /** Whether it is a copy that `publish` made. */
  published: boolean;
  /** `FIRST..LAST`, or `null` if no row has a time. */
  days: string | null;
  rows: number;
  /** Of its segments. */
  bytes: number;
  /** In the order of their days. */
  segments: SegmentInfo[];
  /** Added up over the segments that have them. */
  cuboids: (CuboidInfo & { segments: number })[];
  /** The days lately taken out, oldest first, and the last version that had them. */
  removals: { action: string; days: string; version: number }[];
}

/** What a store holds. */
export interface StoreInfo {
  location: string;
  /** 0 before the first commit. */
  version: number;
  /** Of the segments and dictionaries of this version. */
  bytes: number;
  cubes: CubeInfo[];
  dictionaries: { name: string; keyType: string; size: number; bytes: number }[];
}

const totalBytes = (items: readonly { bytes: number }[]): number => items.reduce((sum, { bytes }) => sum + bytes, 0);

function describeSegment(segment: Segment): SegmentInfo {
  const { file, rows, bytes } = segment;
  const cuboids = segment.cuboids.map(({ dimensions, cells, bytes }) => ({ dimensions, cells, bytes }));
  return { file, days: describeSpan([segment]), rows, bytes, rowBytes: segment.rowTable?.bytes ?? null, cuboids };
}

function totalCuboids(segments: Segment[]): CubeInfo["cuboids"] {
  const totals = new Map<string, CubeInfo["cuboids"][number]>();
  for (const { dimensions, cells, bytes } of segments.flatMap(({ cuboids }) => cuboids)) {
    const key = JSON.stringify(dimensions.toSorted());
    const sum = totals.get(key) ?? { cells: 0, bytes: 0, segments: 0 };
    totals.set(key, { dimensions, cells: sum.cells + cells, bytes: sum.bytes + bytes, segments: sum.segments + 1 });
  }
  return [...totals.values()];
}

function describeCube({ schema, removals, published }: CubeState, segments: Segment[]): CubeInfo {
  const firstDay = ({ days }: Segment): number => days[0]?.[0] ?? Number.MAX_SAFE_INTEGER;
  return {
    name: schema.name,
    model: describeSchema(schema),
    columns: schema.columns.map(({ name, type }) => ({ name, type: typeName(type) })),
    countedColumn: countedColumn(schema) ?? null,
    published: Boolean(published),
    days: describeSpan(segments),
    rows: countRows(segments),
    bytes: totalBytes(segments),
    segments: segments.toSorted((a, b) => firstDay(a) - firstDay(b)).map(describeSegment),
    cuboids: totalCuboids(segments),
    removals: removals.map((removal) => ({ ...removal, days: formatSelection(removal.days) })),
  };
}

export const info = ({ snapshots }: DatabaseContext): Promise<StoreInfo> =>
  snapshots.read((snapshot) => describeStore(snapshots.store, snapshot));

async function describeStore(store: Store, snapshot: Snapshot<CubeState>): Promise<StoreInfo> {
  const cubes: CubeInfo[] = [];
  for (const cube of cubesOf(snapshot)) cubes.push(describeCube(cube, await openSegments(store, cube.segments)));
  const dictionaries = [...listedDictionaries(snapshot)].map(([name, state]) => ({
    name,
    keyType: state.keyType,
    size: countKeys(state.runs),
    bytes: dictionaryBytes(state),
  }));
  const bytes = totalBytes([...cubes, ...dictionaries]);
  // A copy, so that a caller's edits cannot reach the snapshot that queries use.
  return structuredClone({ location: store.location, version: snapshot.version, bytes, cubes, dictionaries });
}
