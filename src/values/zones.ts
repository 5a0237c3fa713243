import { TriecubeError } from "../errors.ts";
import { MICROS_PER_SECOND } from "./calendar.ts";
import type { Whole } from "./types.ts";
import { add, divideDown } from "./whole.ts";

const SECONDS_PER_DAY = 86_400;
/** The reach of `Date`, less a margin. */
const MAX_SECONDS = 8.6e12;
const OFFSET = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;

/** The offsets during one UTC day, in which no zone changes twice. */
interface DayOffsets {
  before: number;
  changeAt: number;
  after: number;
}

/** A time zone. It asks `Intl` about each day once, as a call takes microseconds. */
export class Zone {
  /** Absent for UTC, which spares most processes the start-up of `Intl`. */
  readonly #format: Intl.DateTimeFormat | undefined;
  readonly #days = new Map<number, DayOffsets>();

  constructor(name: string) {
    if (name !== "UTC") this.#format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  }

  /** Seconds east of Greenwich at an instant. */
  offsetAt(utcSeconds: number): number {
    if (!this.#format) return 0;
    const day = Math.floor(utcSeconds / SECONDS_PER_DAY);
    let offsets = this.#days.get(day);
    if (!offsets) {
      offsets = this.#offsetsOn(day);
      this.#days.set(day, offsets);
    }
    return utcSeconds < offsets.changeAt ? offsets.before : offsets.after;
  }

  /** What this zone's clocks show at an instant. */
  toLocal(utcMicros: Whole): Whole {
    return add(utcMicros, this.offsetAt(Number(divideDown(utcMicros, MICROS_PER_SECOND))) * MICROS_PER_SECOND);
  }

  /** Applies `toLocal` to every value, in place. */
  localize(utcMicros: BigInt64Array): void {
    if (!this.#format) return;
    for (let i = 0; i < utcMicros.length; i++) {
      const micros = utcMicros[i];
      const seconds = Number((micros < 0n ? micros - 999_999n : micros) / 1_000_000n);
      utcMicros[i] = micros + BigInt(this.offsetAt(seconds) * MICROS_PER_SECOND);
    }
  }

  #offsetsOn(day: number): DayOffsets {
    let low = day * SECONDS_PER_DAY;
    let high = low + SECONDS_PER_DAY;
    const before = this.#ask(low);
    const after = this.#ask(high);
    while (before !== after && high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.#ask(middle) === before) low = middle;
      else high = middle;
    }
    return { before, changeAt: high, after };
  }

  #ask(utcSeconds: number): number {
    const milliseconds = Math.max(-MAX_SECONDS, Math.min(MAX_SECONDS, utcSeconds)) * 1000;
    const [, sign, ...parts] = OFFSET.exec(this.#format?.format(milliseconds) ?? "") as RegExpExecArray;
    const offset = parts.reduce((total, part) => total * 60 + Number(part ?? 0), 0);
    return sign === "-" ? -offset : offset;
  }
}

const zones = new Map<string, Zone>();

/** The zone of an IANA name. */
export function zoneNamed(name: string): Zone {
  try {
    const zone = zones.get(name) ?? new Zone(name);
    zones.set(name, zone);
    return zone;
  } catch (cause) {
    const message = `There is no time zone ${JSON.stringify(name)}. Use an IANA name, such as "Europe/Madrid".`;
    throw new TriecubeError("INVALID_MODEL", message, { cause });
  }
}

export function isZone(name: string): boolean {
  try {
    zoneNamed(name);
    return true;
  } catch {
    return false;
  }
}
