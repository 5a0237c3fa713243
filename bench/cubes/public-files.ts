import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { CACHE } from "../harness.ts";

export const PUBLIC_FILES_CREDIT =
  "Online Retail is from the UCI repository (Chen, Sain and Guo, 2012), and CDNOW from the lifetimes project.";

/** The path of an unzipped copy of a public event log. */
export function publicFile(name: string): string {
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(`${CACHE}/${name}`, gunzipSync(readFileSync(`../shared/data/events/${name}.gz`)));
  return `${CACHE}/${name}`;
}
