// The reference log's events, all of one day and with a time of day, as a live product sends them.
import { appendFileSync, existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Model } from "../../src/database/index.ts";
import { sampleEvents } from "../../src/sample/events.ts";
import { CACHE } from "../harness.ts";

export const COLUMNS = ["ts", "user_id", "device_id", "country", "city", "platform", "channel", "event", "amount"];

export const MODEL: Model = {
  name: "events",
  time: "ts",
  dimensions: ["country", "city", "platform", "channel", "event"],
  distinct: ["user_id", "device_id"],
  measures: ["amount"],
};

export const TOTALS = "select count(*)::integer as n, count(distinct user_id)::integer as users from events";

/** Lines of JSON, with five rows for each user. */
export function* eventLines(rows: number): Generator<string> {
  let row = 0;
  for (const chunk of sampleEvents({ rows, users: Math.ceil(rows / 5), days: 1, seed: 1 })) {
    for (const line of Buffer.from(chunk).toString().split("\n")) {
      const [dt, user_id, device_id, country, city, platform, channel, event, , amount] = line.split(",");
      if (line === "" || dt === "dt") continue;
      const ts = new Date(Date.parse(dt) + 1000 * Math.floor((row++ * 86_400) / rows)).toISOString();
      yield JSON.stringify({
        ts,
        user_id,
        device_id,
        country,
        city,
        platform,
        channel,
        event,
        amount: amount ? Number(amount) : null,
      });
    }
  }
}

/** The path of a file of those lines, which is written on first use. */
export function eventFile(rows: number): string {
  const path = resolve(`${CACHE}/live-${rows}.jsonl`);
  if (existsSync(path)) return path;
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(`${path}.part`, "");
  const lines: string[] = [];
  for (const line of eventLines(rows)) {
    if (lines.push(`${line}\n`) === 10_000) appendFileSync(`${path}.part`, lines.splice(0).join(""));
  }
  appendFileSync(`${path}.part`, lines.join(""));
  renameSync(`${path}.part`, path);
  return path;
}
