// The workload in Node or Deno, on the file that is named.
import { readFileSync } from "node:fs";
import process from "node:process";
import { Bitmap, Dictionary } from "triecube";
import { open, querySource } from "triecube/cube";
import { timeKernels } from "./workload.ts";

const log = new Blob([readFileSync(process.argv[2])]);
console.log(JSON.stringify(await timeKernels({ Bitmap, Dictionary, open, querySource }, log)));
