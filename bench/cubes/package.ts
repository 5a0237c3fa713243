// The package as built in dist/. A bundle of the source has no script for threads, and so would query on one.
import { pathToFileURL } from "node:url";

const built = (name: string) => import(pathToFileURL(`dist/${name}.js`).href);

export const { open }: typeof import("../../src/database/index.ts") = await built("cube");
export const { fileStore }: typeof import("../../bindings/node/index.ts") = await built("node");
