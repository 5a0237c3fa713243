// A seeded, synthetic product-analytics log as CSV, for the demo and the benchmarks.
import { apportion, randomStream, toUnit, userTrait, weightedPicker, zipf } from "./distributions.ts";

export interface SampleOptions {
  rows: number;
  /** Every user appears at least once, so there must be at least as many rows. */
  users: number;
  days: number;
  seed: number;
}

const HEADER = "dt,user_id,device_id,country,city,platform,channel,event,pay_user_id,amount\n";
const FIRST_DAY = Date.UTC(2026, 0, 1);
const MS_PER_DAY = 86_400_000;
const CITIES_PER_COUNTRY = 10;
/** The share of users who signed up before the log starts. */
const EXISTING_SHARE = 0.2;
const COUNTRIES = (
  "US IN BR ID CN JP DE GB MX FR RU TR KR VN PH IT ES CA TH PL NG EG AR AU PK " +
  "NL CO SA MY ZA UA TW BD SE CL RO BE PE CH AT CZ PT IL SG AE GR DK FI NO NZ"
).split(" ");
const PLATFORMS = { android: 46, ios: 30, web: 20, desktop: 4 };
const CHANNELS = {
  organic: 30,
  direct: 18,
  paid_search: 12,
  social: 10,
  paid_social: 8,
  referral: 6,
  email: 5,
  push: 4,
  affiliate: 3,
  display: 2,
  video: 1.5,
  sms: 0.5,
};
const EVENTS = {
  app_open: 34,
  page_view: 27,
  search: 14,
  view_item: 12,
  add_to_cart: 6,
  checkout: 3.5,
  purchase: 2.5,
  share: 1,
};

/** A buffer of ASCII text. */
class Output {
  readonly #bytes = new Uint8Array(1 << 20);
  #length = 0;

  /** Whether another row might not fit. */
  get full(): boolean {
    return this.#length > this.#bytes.length - 1024;
  }

  text(text: string): void {
    for (let i = 0; i < text.length; i++) this.#bytes[this.#length++] = text.charCodeAt(i);
  }

  field(text: string): void {
    this.text(text);
    this.text(",");
  }

  hex(value: number, digits: number): void {
    for (let shift = 4 * (digits - 1); shift >= 0; shift -= 4) {
      this.#bytes[this.#length++] = "0123456789abcdef".charCodeAt((value >>> shift) & 15);
    }
  }

  take(): Uint8Array<ArrayBuffer> {
    const bytes = this.#bytes.slice(0, this.#length);
    this.#length = 0;
    return bytes;
  }
}

function namePicker(weights: Record<string, number>): (unit: number) => string {
  const names = Object.keys(weights);
  const pick = weightedPicker(Object.values(weights));
  return (unit) => names[pick(unit)];
}

/** Gives a function that writes one event. Users take no memory: their traits are hashed. */
function eventWriter(out: Output, random: () => number): (date: string, user: number) => void {
  const [idA, idB, idC, idD, deviceHigh, deviceLow, owns, country, city, platform, channel] = Array.from(
    { length: 11 },
    () => userTrait(random),
  );
  const [pickPlatform, pickChannel, pickEvent] = [PLATFORMS, CHANNELS, EVENTS].map(namePicker);
  const pickCountry = weightedPicker(zipf(COUNTRIES.length, 1.1));
  const pickCity = weightedPicker(zipf(CITIES_PER_COUNTRY, 1));
  const cities = COUNTRIES.map((code) => Array.from({ length: CITIES_PER_COUNTRY }, (_, i) => `${code}-city-${i + 1}`));

  function writeUuid(user: number): void {
    const b = idB(user);
    const c = idC(user);
    out.hex(idA(user), 8);
    out.text("-");
    out.hex(b >>> 16, 4);
    out.text("-4");
    out.hex(b, 3);
    out.text("-");
    out.hex(0x8000 | (c >>> 18), 4);
    out.text("-");
    out.hex(c, 4);
    out.hex(idD(user), 8);
  }

  return (date, user) => {
    const onSecondDevice = toUnit(owns(user)) < 0.3 && random() < 0.35;
    const device = onSecondDevice ? ~user : user;
    const travelling = random() < 0.02;
    const where = pickCountry(travelling ? random() : toUnit(country(user)));
    const event = pickEvent(random());

    out.field(date);
    writeUuid(user);
    out.text(",");
    out.hex(deviceHigh(device), 8);
    out.hex(deviceLow(device), 8);
    out.text(",");
    out.field(COUNTRIES[where]);
    out.field(cities[where][pickCity(random() < 0.05 ? random() : toUnit(city(user)))]);
    out.field(pickPlatform(toUnit(platform(device))));
    out.field(pickChannel(random() < 0.25 ? random() : toUnit(channel(user))));
    out.field(event);
    if (event === "purchase") writeUuid(user);
    out.text(",");
    if (event === "purchase") out.text((0.99 + 400 * random() ** 5).toFixed(2));
    out.text("\n");
  };
}

/** The log, a megabyte at a time. The same options always give the same bytes. */
export function* sampleEvents({ rows, users, days, seed }: SampleOptions): Generator<Uint8Array<ArrayBuffer>> {
  const random = randomStream(seed);
  const out = new Output();
  const writeEvent = eventWriter(out, random);
  const dates = Array.from({ length: days }, (_, day) => new Date(FIRST_DAY + day * MS_PER_DAY));

  // Traffic grows through the period and rises at weekends.
  const repeatRows = apportion(
    rows - users,
    dates.map((date, day) => (1 + day / days) * (date.getUTCDay() % 6 ? 1 : 1.15)),
  );
  // Users are numbered by first appearance; the existing base shows up in the first few days.
  const newcomers = apportion(
    users,
    dates.map((_, day) => (1 - EXISTING_SHARE) / days + EXISTING_SHARE * 0.5 ** (day + 1)),
  );

  let seen = 0;
  // Repeat events come from a loyal, heavily skewed core, or from users who joined lately.
  const returningUser = (): number =>
    random() < 0.6 ? Math.floor(seen * random() ** 3) : seen - 1 - Math.floor(seen * random() ** 4);

  out.text(HEADER);
  for (const [day, date] of dates.entries()) {
    const iso = date.toISOString().slice(0, 10);
    let firstsLeft = newcomers[day];
    for (let left = firstsLeft + repeatRows[day]; left > 0; left--) {
      const isFirst = firstsLeft > 0 && (seen === 0 || random() * left < firstsLeft);
      if (isFirst) firstsLeft--;
      writeEvent(iso, isFirst ? seen++ : seen === 0 ? 0 : returningUser());
      if (out.full) yield out.take();
    }
  }
  yield out.take();
}
