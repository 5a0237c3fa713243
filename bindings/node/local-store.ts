import { readdirSync } from "node:fs";
import { join } from "node:path";
import { VERSIONS_FOLDER } from "../../src/store/layout.ts";

/** Whether a folder holds a store, and not merely a folder of users' files that is also called `versions`. */
export function isLocalStore(folder: string): boolean {
  try {
    return readdirSync(join(folder, VERSIONS_FOLDER)).some((name) => name.endsWith(".tcm"));
  } catch (error) {
    // Opening a store that may not be read gives the better message.
    return (error as NodeJS.ErrnoException).code === "EACCES";
  }
}
