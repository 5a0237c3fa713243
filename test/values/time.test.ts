import { expect, test } from "vitest";
import {
  civilFromDays,
  daysFromCivil,
  formatDate,
  formatTimestamp,
  parseDate,
  parseTimestamp,
} from "../../src/values/calendar.ts";
import { isZone, zoneNamed } from "../../src/values/zones.ts";
import { seeded } from "../support/random.ts";

test("the calendar agrees with Date from year 1 to 9999", () => {
  const wrong = [];
  for (let days = -719_162; days <= 2_932_896; days += Math.abs(days) < 50_000 ? 1 : 61) {
    const text = new Date(days * 86_400_000).toISOString().slice(0, 10);
    const { year, month, day } = civilFromDays(days);
    if (formatDate(days) !== text || parseDate(text) !== days || daysFromCivil(year, month, day) !== days)
      wrong.push(text);
  }
  expect(wrong).toEqual([]);
});

test.each(["2100-02-29", "2026-13-01", "2026-00-10", "26-01-01", "2026-01-01 25:00", "2026-01-01 10:60", ""])(
  "%j is no time",
  (text) => expect(parseTimestamp(text)).toBeUndefined(),
);

test.each([
  "1969-12-31 23:59:59.999999",
  "0001-01-01 00:00:00",
  "9999-12-31 23:59:59.000001",
  "2026-01-01 10:00:00.25",
])("%s round-trips", (text) => expect(formatTimestamp(parseTimestamp(text).micros)).toBe(text));

test.each(["Europe/Madrid", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia", "America/St_Johns", "UTC"])(
  "%s shows the clock that Intl does",
  (timeZone) => {
    const { below } = seeded(1);
    const clock = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
    const aroundChanges = ["2025-03-30T01:00Z", "2025-10-04T15:30Z", "2011-12-30T10:00Z"].flatMap((text) =>
      [-1, 0].map((shift) => Date.parse(text) / 1000 + shift),
    );
    const seconds = [...aroundChanges, ...Array.from({ length: 500 }, () => below(6e9) - 3e9)];
    const expected = seconds.map((second) => clock.format(second * 1000));
    const zone = zoneNamed(timeZone);
    expect(seconds.map((second) => formatTimestamp(zone.toLocal(second * 1e6)))).toEqual(expected);
    const packed = BigInt64Array.from(seconds, (second) => BigInt(second * 1e6));
    zone.localize(packed);
    expect(Array.from(packed, formatTimestamp)).toEqual(expected);
  },
);

test("an unknown zone is refused by name", () => {
  expect(isZone("Europe/Atlantis")).toBe(false);
  expect(() => zoneNamed("Europe/Atlantis")).toThrow('"Europe/Atlantis"');
});

test.each(["BST", "ist", "EST", "CEST"])("the abbreviation %s is no zone", (name) => expect(isZone(name)).toBe(false));

test.each([
  ["Europe/Madrid", "2026-10-25 02:30", "2026-10-25 01:30:00"],
  ["Europe/Madrid", "2026-03-29 02:30", "2026-03-29 01:30:00"],
  ["America/Havana", "2026-11-01 00:00", "2026-11-01 04:00:00"],
  ["America/Santiago", "2026-09-06 00:00", "2026-09-06 04:00:00"],
])("in %s, the clock reading %s is the instant %s", (name, clock, instant) => {
  expect(formatTimestamp(zoneNamed(name).toInstant(parseTimestamp(clock).micros))).toBe(instant);
});

test.each([
  ["20260102", "2026-01-02 00:00:00", undefined],
  ["2026/1/2 12:30 AM", "2026-01-02 00:30:00", undefined],
  ["2026-01-02 +00", "2026-01-02 00:00:00", 0],
  ["2026-01-02 -05", "2026-01-02 00:00:00", -18_000],
  ["2026-01-02T10:00:00.5-05:30", "2026-01-02 10:00:00.5", -19_800],
])("%s is read", (text, clock, offset) => {
  const { micros, offsetSeconds } = parseTimestamp(text);
  expect([formatTimestamp(micros), offsetSeconds]).toEqual([clock, offset]);
});
