// A seeded product log: visitors have sessions, some sign up, and some of those order. A table of users goes with it.
import { appendFileSync, existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { apportion, randomStream, toUnit, userTrait, weightedPicker, zipf } from "../../src/sample/distributions.ts";
import { CACHE } from "../harness.ts";

const DAYS = 90;
const DAY = 86_400;
const START = Date.UTC(2026, 0, 1) / 1000;
const ROWS_PER_VISITOR = 10;
const EVENTS_HEADER =
  "ts,user_id,anonymous_id,session_id,order_id,event,page,country,city,platform,browser,app_version,channel,campaign,category,quantity,revenue,load_ms\n";
const USERS_HEADER = "user_id,signed_up,plan,company_size,is_test\n";

/** What follows each event, and how often. A session ends at "". */
const NEXT_EVENTS: Record<string, Record<string, number>> = {
  page_view: { page_view: 22, search: 16, view_item: 30, sign_up: 6, "": 26 },
  search: { search: 14, view_item: 58, page_view: 10, "": 18 },
  view_item: { view_item: 30, add_to_cart: 24, search: 12, page_view: 10, "": 24 },
  add_to_cart: { checkout: 46, view_item: 28, add_to_cart: 6, "": 20 },
  checkout: { purchase: 58, view_item: 12, "": 30 },
  purchase: { page_view: 30, "": 70 },
  sign_up: { page_view: 50, view_item: 35, "": 15 },
};

/** Gives a function from a number in [0, 1) to one of the values. */
function chooser(values: string[], weights = zipf(values.length, 1)): (unit: number) => string {
  const pick = weightedPicker(weights);
  return (unit) => values[pick(unit)];
}

const numbered = (prefix: string, count: number): string[] => Array.from({ length: count }, (_, i) => prefix + (i + 1));
const hex = (value: number): string => value.toString(16).padStart(8, "0");
const DATES = Array.from({ length: DAYS + 2 }, (_, day) =>
  new Date((START + day * DAY) * 1000).toISOString().slice(0, 10),
);
const CLOCKS = Array.from({ length: DAY }, (_, second) => `${new Date(second * 1000).toISOString().slice(10, 19)}Z`);
const isoTime = (seconds: number): string => DATES[Math.floor((seconds - START) / DAY)] + CLOCKS[seconds % DAY];

const nextEvent = new Map(
  Object.entries(NEXT_EVENTS).map(([event, next]) => [event, chooser(Object.keys(next), Object.values(next))]),
);
const country = chooser("US IN BR DE GB FR JP MX ES CA IT KR AU NL PL TR SE AR ZA NO".split(" "));
const town = chooser(numbered("-", 12));
const platform = chooser(["web", "ios", "android", "desktop"]);
const browser = chooser(["Chrome", "Safari", "Firefox", "Edge", "Samsung", "Opera"]);
const channel = chooser(["direct", "organic", "paid_search", "social", "email", "referral", "push"]);
const campaign = chooser(numbered("campaign_", 40));
const page = chooser(numbered("/page/", 150));
const category = chooser("books games garden home kids music office pets shoes sport tools toys".split(" "));
const plan = chooser(["free", "plus", "pro", "enterprise"], [70, 18, 9, 3]);
const companySize = chooser(["1", "2-10", "11-100", "101-1000", "1000+"]);
const hourOfDay = weightedPicker([3, 2, 1, 1, 1, 2, 3, 5, 7, 8, 8, 8, 9, 9, 8, 8, 8, 9, 10, 11, 11, 9, 7, 5]);

interface Line {
  time: number;
  bytes: Buffer;
}

class Simulation {
  readonly users: string[] = [];
  readonly #random: () => number;
  readonly #traits: ((visitor: number) => number)[];
  /** For each visitor: the number of their account, or 0, and when their last session ended. */
  readonly #accounts: Uint32Array;
  readonly #busyUntil: Uint32Array;
  #sessions = 0;
  #orders = 0;

  constructor(visitors: number, seed: number) {
    this.#random = randomStream(seed);
    this.#traits = Array.from({ length: 8 }, () => userTrait(this.#random));
    this.#accounts = new Uint32Array(visitors);
    this.#busyUntil = new Uint32Array(visitors);
  }

  /** Adds a session's lines. Visitors arrive through the whole period, and the latest and the loyal return most. */
  addSession(day: number, lines: Line[]): void {
    const random = this.#random;
    const arrived = Math.ceil((this.#accounts.length * (day + 4)) / (DAYS + 3));
    const recent = Math.floor(arrived * (1 - random() ** 5 * 0.999999));
    const visitor = Math.min(arrived - 1, random() < 0.35 ? recent - (recent % 23) : recent);
    const wanted = START + day * DAY + hourOfDay(random()) * 3600 + Math.floor(random() * 3600);
    let time = Math.max(wanted, this.#busyUntil[visitor] + 1800);
    if (time >= START + (day + 1) * DAY) return;

    const [a, b, c, d, e, f, g, h] = this.#traits.map((trait) => trait(visitor));
    const session = this.#sessions++;
    const ids = `${hex(a)}-${hex(b)},s_${hex(this.#traits[0](session))}${hex(this.#traits[1](session)).slice(4)}`;
    const source = channel(random() < 0.6 ? toUnit(c) : random());
    const version = `${4 + Math.floor(day / 30)}.${(Math.floor((day % 30) / 3) + (h % 3)) % 12}.0`;
    const home = country(toUnit(d));
    const tagged = source === "direct" || source === "organic" ? "" : campaign(random());
    const context = `${home},${home}${town(toUnit(e))},${platform(toUnit(f))},${browser(toUnit(g))},${version},${source},${tagged}`;
    let kind = category(random());
    for (let event = "page_view"; event; event = this.#after(event, visitor)) {
      if (event === "sign_up") this.#signUp(visitor, time);
      if (event === "search") kind = category(random());
      const user = this.#accounts[visitor] ? `u${this.#accounts[visitor]}` : "";
      const order = event === "purchase" ? `o${100_000 + this.#orders++}` : "";
      const quantity = 1 + Math.floor(random() ** 3 * 5);
      const sale = order ? `${quantity},${(quantity * (4 + random() ** 2 * 120)).toFixed(2)}` : ",";
      const item = event === "page_view" || event === "sign_up" ? "" : kind;
      const load = 80 + Math.floor(random() ** 3 * 3000);
      const text = `${isoTime(time)},${user},${ids},${order},${event},${page(random())},${context},${item},${sale},${load}\n`;
      // As bytes, a day's lines cost the collector far less.
      lines.push({ time, bytes: Buffer.from(text, "latin1") });
      time += 2 + Math.floor(random() ** 3 * 400);
    }
    this.#busyUntil[visitor] = time;
  }

  /** Only visitors with no account sign up, and they must before they buy. */
  #after(event: string, visitor: number): string {
    const next = (nextEvent.get(event) as (unit: number) => string)(this.#random());
    if (this.#accounts[visitor]) return next === "sign_up" ? "view_item" : next;
    return next === "purchase" ? "sign_up" : next;
  }

  #signUp(visitor: number, time: number): void {
    const random = this.#random;
    this.#accounts[visitor] = this.users.length + 1;
    const row = [`u${this.#accounts[visitor]}`, isoTime(time).slice(0, 10), plan(random()), companySize(random())];
    this.users.push(`${row},${random() < 0.01}\n`);
  }
}

/** Writes about `rows` events, in time order, and the users among them. */
function writeProductLog(folder: string, rows: number, seed: number): void {
  const simulation = new Simulation(Math.ceil(rows / ROWS_PER_VISITOR), seed);
  const weights = Array.from({ length: DAYS }, (_, day) => (60 + day) * (day % 7 === 2 || day % 7 === 3 ? 0.8 : 1));
  writeFileSync(`${folder}/events.csv`, EVENTS_HEADER);
  let lines: Line[] = [];
  for (const [day, count] of apportion(rows, weights).entries()) {
    for (const end = lines.length + count; lines.length < end; ) simulation.addSession(day, lines);
    const midnight = START + (day + 1) * DAY;
    const today = lines.filter(({ time }) => time < midnight).sort((a, b) => a.time - b.time);
    appendFileSync(`${folder}/events.csv`, Buffer.concat(today.map(({ bytes }) => bytes)));
    lines = lines.filter(({ time }) => time >= midnight);
  }
  writeFileSync(`${folder}/users.csv`, USERS_HEADER + simulation.users.join(""));
}

/** The folder of events.csv and users.csv, which are written on first use. */
export function productLog(rows: number, seed = 1): string {
  const folder = `${CACHE}/product-${rows}-${seed}`;
  if (!existsSync(folder)) {
    mkdirSync(`${folder}.part`, { recursive: true });
    writeProductLog(`${folder}.part`, rows, seed);
    renameSync(`${folder}.part`, folder);
  }
  return folder;
}
