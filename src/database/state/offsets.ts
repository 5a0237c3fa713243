// How far a cube has read a log such as a Kafka topic. It changes in the same commit as the rows, so the two agree.
import { type Dated, type DaySelection, daysInside, daysOutside, unionOfDays } from "./days.ts";

/** For each partition of a log, by its number, an offset. */
export type Offsets = Record<string, number>;

/** The rows of these days are those of the messages before `next`. */
export interface LogPosition extends Dated {
  /** A partition that is absent has not been read. */
  next: Offsets;
}

/** What a cube has read of one log. */
export interface LogState {
  /** The topic, for messages and to notice that it was deleted and made again. */
  name: string;
  /** What tells this log from any other. */
  id: string;
  /** Where reading began. A partition that is absent begins at 0. */
  first: Offsets;
  /** Together they cover every day. There is one, unless a restore has taken some days back and they are not caught up. */
  positions: LogPosition[];
}

/** Beyond any date that a column can hold. */
const FAR = 1e9;

export const EVERY_DAY: Dated = { days: [[-FAR, FAR]], undated: true };

/** The days of a selection, less some. */
export function selectedDays(selection: DaySelection, spared: Dated["days"] = []): Dated {
  const days = selection === "all" ? EVERY_DAY.days : [selection];
  return { days: spared.reduce(daysOutside, days), undated: selection === "all" };
}

function within(position: LogPosition, { days, undated }: Dated): LogPosition {
  const inside = days.flatMap((range) => daysInside(position.days, range));
  return { ...position, days: inside, undated: position.undated && undated };
}

/** The offset at which a position reads a partition next. */
export const nextOffset = ({ first }: LogState, { next }: LogPosition, partition: string | number): number =>
  next[partition] ?? first[partition] ?? 0;

/** Joins the positions that have read equally far, and leaves out those of no days. */
export function joinPositions(log: LogState): LogState {
  const partitions = [...new Set(log.positions.flatMap(({ next }) => Object.keys(next)))];
  const joined = new Map<string, LogPosition>();
  for (const position of log.positions.filter(({ days, undated }) => days.length > 0 || undated)) {
    const key = partitions.map((partition) => nextOffset(log, position, partition)).join();
    const other = joined.get(key) ?? position;
    joined.set(key, { ...other, days: unionOfDays([other, position]), undated: other.undated || position.undated });
  }
  return { ...log, positions: [...joined.values()] };
}

/** The logs of a cube whose `restored` days are again as they were when it had read `old`. */
export function restoreLogs(current: readonly LogState[], old: readonly LogState[], restored: Dated): LogState[] {
  const others: Dated = { days: restored.days.reduce(daysOutside, EVERY_DAY.days), undated: !restored.undated };
  const positionsIn = (logs: readonly LogState[], id: string, days: Dated): LogPosition[] =>
    (logs.find((log) => log.id === id)?.positions ?? [{ ...EVERY_DAY, next: {} }]).map((at) => within(at, days));
  const logs = new Map([...current, ...old].map((log) => [log.id, log]));
  return [...logs.values()].map((log) =>
    joinPositions({
      ...log,
      positions: [...positionsIn(current, log.id, others), ...positionsIn(old, log.id, restored)],
    }),
  );
}
