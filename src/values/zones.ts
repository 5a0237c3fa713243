import { TriecubeError } from "../errors.ts";
import { type CalendarExports, calendarModule } from "../kernel/generated/calendar.ts";
import type { Kernel, MemoryExports } from "../kernel/kernel.ts";
import { CLOCK_UNITS, DATE_UNITS, isDateUnit, type TimeUnit } from "./calendar.ts";
import { type DataType, toWhole, type Whole } from "./types.ts";

const SECONDS_PER_DAY = 86_400;
/** The reach of `Date`, less a margin. */
const MAX_SECONDS = 8.6e12;
const OFFSET = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;
/** Arrays pass through the kernel in pieces of this length, as its memory never shrinks. */
const PIECE = 8192;
const UTC_NAME = /^(etc\/)?(utc|gmt|z|zulu)$/i;
/** `Intl` takes these, but often not as meant: BST is Dhaka there, and EST has no summer time. */
const ABBREVIATION = /^(?!utc|gmt|[cemw]et)[a-z]{3}$/i;

/** Any kernel that has the loops on times. */
export type TimeKernel = Kernel<
  MemoryExports &
    Pick<
      CalendarExports,
      "createZone" | "dayOfRow" | "setOffsets" | "shiftZone" | "truncateToClockUnit" | "truncateToDateUnit"
    >
>;

/** Some times in a kernel's memory, and where their results go, which may be the same place. */
export interface TimeLane {
  kernel: TimeKernel;
  times: number;
  out: number;
  count: number;
}

let piece: number | undefined;

/** Runs a loop on an array, in place. Its lane is followed by room for as many times again. */
function inPieces(values: BigInt64Array, loop: (lane: TimeLane) => void): void {
  const kernel = calendarModule.shared;
  piece ??= kernel.allocate(16 * PIECE);
  for (let start = 0; start < values.length; start += PIECE) {
    const part = values.subarray(start, start + PIECE);
    kernel.write(piece, part);
    loop({ kernel, times: piece, out: piece, count: part.length });
    part.set(kernel.i64(piece, part.length));
  }
}

const one = new BigInt64Array(1);

function onOne(micros: Whole, change: (values: BigInt64Array) => void): Whole {
  one[0] = BigInt(micros);
  change(one);
  return toWhole(one[0]);
}

/** A time zone. Instants are microseconds since 1970 in UTC; clock readings are the same count on the zone's clocks. */
export class Zone {
  /** Absent for UTC, which spares most processes the start-up of `Intl`. */
  readonly #format: Intl.DateTimeFormat | undefined;
  /** `Intl` is asked about each day once, as a call takes microseconds. */
  readonly #offsets = new Map<number, number>();
  readonly #tables = new WeakMap<TimeKernel, number>();

  constructor(name: string) {
    if (UTC_NAME.test(name)) return;
    this.#format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  }

  get isUtc(): boolean {
    return this.#format === undefined;
  }

  /** What this zone's clocks show at an instant. */
  toLocal(instant: Whole): Whole {
    return this.isUtc ? instant : onOne(instant, (values) => this.localize(values));
  }

  /** The instant of a clock reading. A repeated one is the later, and a skipped one moves forward, as in PostgreSQL. */
  toInstant(clock: Whole): Whole {
    return this.isUtc ? clock : onOne(clock, (values) => this.toInstants(values));
  }

  /** The instant at which the unit starts that holds an instant. */
  startOf(instant: Whole, unit: TimeUnit): Whole {
    return onOne(instant, (values) => this.truncate(values, unit));
  }

  /** Applies `toLocal` to every value, in place. */
  localize(instants: BigInt64Array): void {
    if (!this.isUtc) inPieces(instants, (lane) => this.shiftLane(lane, "to clock"));
  }

  /** Applies `toInstant` to every value, in place. */
  toInstants(clocks: BigInt64Array): void {
    if (!this.isUtc) inPieces(clocks, (lane) => this.shiftLane(lane, "to instant"));
  }

  /** Applies `startOf` to every value, in place. */
  truncate(instants: BigInt64Array, unit: TimeUnit): void {
    inPieces(instants, (lane) => this.truncateLane(lane, unit, lane.times + 8 * PIECE));
  }

  /** The zone must not be UTC. It may allocate in the kernel. */
  shiftLane({ kernel, times, out, count }: TimeLane, direction: "to clock" | "to instant"): void {
    const { exports } = kernel;
    const table = this.#tables.get(kernel) ?? exports.createZone();
    this.#tables.set(kernel, table);
    for (let row = 0; ; ) {
      row = exports.shiftZone(out, times, row, count, table, direction === "to clock");
      if (row === count) return;
      const day = exports.dayOfRow(times, row);
      const [before, after] = [this.#offsetOn(day - 1), this.#offsetOn(day + 2)];
      exports.setOffsets(table, day, before, after, before === after ? 0 : this.#changeAfter(day - 1, before));
    }
  }

  /** `spare` has room for the times. */
  truncateLane(lane: TimeLane, unit: TimeUnit, spare: number): void {
    const { kernel, times, out, count } = lane;
    const clocks = this.isUtc ? times : spare;
    if (!this.isUtc) this.shiftLane({ ...lane, out: clocks }, "to clock");
    if (isDateUnit(unit)) {
      kernel.exports.truncateToDateUnit(out, clocks, count, DATE_UNITS.indexOf(unit));
      if (!this.isUtc) this.shiftLane({ ...lane, times: out }, "to instant");
    } else {
      kernel.exports.truncateToClockUnit(out, times, clocks, count, BigInt(CLOCK_UNITS[unit]));
    }
  }

  #offsetOn(day: number): number {
    const offset = this.#offsets.get(day) ?? this.#ask(day * SECONDS_PER_DAY);
    this.#offsets.set(day, offset);
    return offset;
  }

  /** The second at which the offset changes, within three days. */
  #changeAfter(day: number, before: number): number {
    let [low, high] = [day * SECONDS_PER_DAY, (day + 3) * SECONDS_PER_DAY];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.#ask(middle) === before) low = middle;
      else high = middle;
    }
    return high;
  }

  /** Seconds east of Greenwich. */
  #ask(utcSeconds: number): number {
    const milliseconds = Math.max(-MAX_SECONDS, Math.min(MAX_SECONDS, utcSeconds)) * 1000;
    const [, sign, ...parts] = OFFSET.exec(this.#format?.format(milliseconds) ?? "") as RegExpExecArray;
    const offset = parts.reduce((total, part) => total * 60 + Number(part ?? 0), 0);
    return sign === "-" ? -offset : offset;
  }
}

const zones = new Map<string, Zone>();

/** The zone of an IANA name. It takes abbreviations too, which a stored model may hold. */
export function zoneNamed(name: string): Zone {
  try {
    const key = name.toLowerCase();
    const zone = zones.get(key) ?? new Zone(name);
    zones.set(key, zone);
    return zone;
  } catch (cause) {
    const message = `There is no time zone ${JSON.stringify(name)}. Use an IANA name, such as "Europe/Madrid".`;
    throw new TriecubeError("INVALID_MODEL", message, { cause });
  }
}

/** Whether users may name a zone so. */
export function isZone(name: string): boolean {
  try {
    zoneNamed(name);
    return !ABBREVIATION.test(name);
  } catch {
    return false;
  }
}

/** The zone on whose clock values of a type are shown. */
export function zoneOf(type: DataType): Zone {
  return zoneNamed((type.kind === "timestamp" && !type.clock && type.zone) || "UTC");
}

/** A column's type in a cube that has a zone. Only timestamps change. */
export function inZone<Type extends DataType>(type: Type, zone: string | undefined): Type {
  return type.kind === "timestamp" && zone !== undefined && !UTC_NAME.test(zone) ? { ...type, zone } : type;
}
