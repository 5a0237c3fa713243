// The steps in Node, Deno and Bun: on-server.js <step> <argument as JSON>.
import { writeFileSync } from "node:fs";
import process from "node:process";
import * as core from "triecube";
import * as cube from "triecube/cube";
import { fileSource, fileStore } from "triecube/node";
import { inMemory, readStore, writeStore } from "./steps.js";

const api = { ...core, ...cube };

const STEPS = {
  inMemory: () => inMemory(api),
  async write(name) {
    const sourceOf = (csv) => {
      writeFileSync(`${name}.csv`, csv);
      return fileSource(`${name}.csv`);
    };
    return { ids: await writeStore(api, fileStore(`stores/${name}`), sourceOf, { workers: 2 }) };
  },
  read: (names) => Promise.all(names.map((name) => readStore(api, fileStore(`stores/${name}`)))),
};

const [step, argument] = process.argv.slice(2);
process.stdout.write(JSON.stringify(await STEPS[step](JSON.parse(argument))));
