// Adds overlapping batches to a dictionary, and prints each batch's ids as soon as they are durable.
import { writeSync } from "node:fs";
import { fileStore } from "../../bindings/node/file-store.ts";
import { GlobalDictionary } from "../../src/global-dictionary/global-dictionary.ts";
import { seeded } from "../support/random.ts";

const [folder, seed, rounds] = process.argv.slice(2);
const random = seeded(Number(seed));
const users = await GlobalDictionary.open(fileStore(folder), "users");
for (let round = 0; round < Number(rounds); round++) {
  const values = Array.from({ length: 40 }, () => `user-${random.below(20_000)}`);
  const ids = await users.add(values);
  writeSync(1, `${JSON.stringify(values.map((value, i) => [value, ids[i]]))}\n`);
}
