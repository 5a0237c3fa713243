// Decides where to read a log next, from what the cube has of it and what the log still holds.
import { TriecubeError } from "../../../errors.ts";
import type { CubeState } from "../../state/cube-state.ts";
import { EVERY_DAY, type LogState, nextOffset, type Offsets } from "../../state/offsets.ts";
import type { StreamOptions } from "../options.ts";
import type { LogRange } from "./message-log.ts";

export interface LogBounds {
  first: Offsets;
  end: Offsets;
}

/** One stretch of reading, which moves one of the log's positions on. */
export interface Pass extends LogRange {
  position: number;
  /** Whether it reads again for days that a restore took back, up to where the other days are. */
  isReplay: boolean;
}

/** The state of a log that the cube has not read. */
export function newLog(
  cube: CubeState | undefined,
  { name, id }: Pick<LogState, "name" | "id">,
  bounds: LogBounds,
  { from }: StreamOptions,
): LogState {
  if (from === undefined && cube?.logs?.some((log) => log.name === name)) {
    throw new TriecubeError(
      "OVERLAP",
      `The cube has read another topic called ${JSON.stringify(name)}: one that was deleted since, or is on another cluster. If this one holds only new messages, give --from earliest. If it is a copy, give --from latest.`,
    );
  }
  return { name, id, first: from === "latest" ? bounds.end : bounds.first, positions: [{ ...EVERY_DAY, next: {} }] };
}

/** `isOutOfRange` says that the log has refused the offsets of the last pass. */
export function planPass(log: LogState, bounds: LogBounds, skipExpired = false, isOutOfRange = false): Pass {
  const partitions = Object.keys(bounds.first);
  const offsetsOf = (offset: (partition: string) => number): Offsets =>
    Object.fromEntries(partitions.map((partition) => [partition, offset(partition)]));
  const reached = log.positions.map((position) => offsetsOf((partition) => nextOffset(log, position, partition)));
  const furthest = offsetsOf((partition) => Math.max(...reached.map((offsets) => offsets[partition])));
  const behind = reached.findIndex((offsets) =>
    partitions.some((partition) => offsets[partition] < furthest[partition]),
  );
  const [position, isReplay] = [Math.max(0, behind), behind >= 0];

  const from = offsetsOf((partition) => {
    const [next, first, end] = [reached[position][partition], bounds.first[partition], bounds.end[partition]];
    const isDone = isReplay && next === furthest[partition];
    const where = `partition ${partition} of topic ${JSON.stringify(log.name)}`;
    if (next < first && !isDone) {
      if (skipExpired) return isReplay ? Math.min(first, furthest[partition]) : first;
      throw new TriecubeError(
        "NOT_FOUND",
        `The cube needs ${where} from offset ${next}, but that has expired: the oldest message is now ${first}. Load the missing rows from files if you have them, then give --skip-expired to go on from there.`,
      );
    }
    if (next <= end || !isOutOfRange) return next;
    if (skipExpired && !isReplay) return end;
    throw new TriecubeError(
      "NOT_FOUND",
      `The cube has read ${where} up to offset ${next}, but it now ends at ${end}, so the brokers have lost messages. Give --skip-expired to go on from its end.`,
    );
  });
  return { position, isReplay, from, until: isReplay ? furthest : undefined };
}
