import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";

/** The path of a public data file. They live beside the repository, so only `*.data.test.ts` files use them. */
export const dataPath = (name) => fileURLToPath(new URL(`../../../shared/data/${name}`, import.meta.url));

/** A public data file's bytes, unzipped. */
export function readData(name) {
  const bytes = readFileSync(dataPath(name));
  return name.endsWith(".gz") ? gunzipSync(bytes) : bytes;
}

export const expectedAnswers = () => JSON.parse(readData("expected.json").toString());
