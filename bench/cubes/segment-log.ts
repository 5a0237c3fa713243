// A log of nested JSON in the shape of Segment's: pages, tracked events and identities, each with keys of its own.
import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { seeded } from "../../test/support/random.ts";
import { CACHE } from "../harness.ts";

const DAYS = 30;
const START = Date.UTC(2026, 0, 1);
const EVENTS = ["Product Viewed", "Product Added", "Checkout Started", "Order Completed", "Signed In", "Searched"];
const SYSTEMS = ["iOS", "Android", "Windows", "Mac OS X", "Linux"];
const LOCALES = ["en-US", "en-GB", "de-DE", "es-ES", "pt-BR", "ja-JP", "fr-FR"];
const SOURCES = ["google", "newsletter", "facebook", "partner"];

const hex = (number: number): string => (Math.imul(number, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0");
const uuid = (number: number): string =>
  `${hex(number)}${hex(number + 1)}${hex(number * 3)}${hex(number * 7)}`.replace(
    /(.{8})(.{4})(.{4})(.{4})/,
    "$1-$2-$3-$4-",
  );

/** The path of a log of `rows` rows, which is written on first use. */
export function segmentLog(rows: number): string {
  const path = `${CACHE}/segment-${rows}/events.jsonl`;
  if (existsSync(path)) return path;
  mkdirSync(dirname(path), { recursive: true });
  const random = seeded(1);
  const line = (row: number): string => {
    const person = Math.floor((random.unit() ** 2 * rows) / 10);
    const time = START + Math.floor((row / rows) * DAYS * 86_400_000);
    const type = random.chance(0.6) ? "track" : random.chance(0.9) ? "page" : "identify";
    const event = type === "track" ? random.pick(EVENTS) : undefined;
    const product = random.below(2000);
    return JSON.stringify({
      messageId: uuid(row + rows),
      anonymousId: uuid(person),
      userId: person % 4 ? `user_${person}` : null,
      type,
      event,
      timestamp: new Date(time).toISOString(),
      sentAt: new Date(time + random.below(5000)).toISOString(),
      context: {
        library: { name: "analytics.js", version: `4.1.${person % 3}` },
        os: { name: SYSTEMS[person % 5], version: `${10 + (person % 8)}.0` },
        locale: LOCALES[person % 7],
        page: { path: `/products/${product}`, referrer: random.chance(0.3) ? "https://www.google.com/" : "" },
        campaign: random.chance(0.2) ? { source: random.pick(SOURCES), medium: "cpc" } : undefined,
      },
      properties: event && {
        product_id: product,
        category: `category ${product % 25}`,
        revenue: event === "Order Completed" ? random.below(20_000) / 100 : undefined,
      },
      traits: type === "identify" ? { plan: person % 9 ? "free" : "pro" } : undefined,
    });
  };
  const descriptor = openSync(`${path}.part`, "w");
  for (let start = 0; start < rows; start += 10_000) {
    const lines = Array.from({ length: Math.min(10_000, rows - start) }, (_, index) => line(start + index));
    writeSync(descriptor, `${lines.join("\n")}\n`);
  }
  closeSync(descriptor);
  renameSync(`${path}.part`, path);
  return path;
}
