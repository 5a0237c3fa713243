// The commands that refusals advise, spelled so that they can be pasted into a shell.
import type { SegmentEntry } from "../segment/segment.ts";
import type { CubeSchema } from "./schema.ts";

/** A cube, and where it is. */
export interface CubePlace {
  location: string;
  schema: CubeSchema;
  segments: readonly SegmentEntry[];
}

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export const commandLine = (...words: string[]): string => ["triecube", ...words.map(shellWord)].join(" ");

/** The command that gives all of a cube's days another model: from its rows or, if it keeps none, from its files. */
export function remodelCommand({ location, schema, segments }: CubePlace, ...options: string[]): string {
  // A segment of format 1 has no footer, and no rows.
  const keepsRows = schema.rows !== false && segments.every(({ footer }) => footer);
  const start = keepsRows ? ["rebuild", location] : ["build", location, "FILE...", "--replace", "all"];
  return commandLine(...start, "--cube", schema.name, ...options);
}

/** The end of a sentence that asks for a change to the model's file. */
export const thenRemodel = (cube: CubePlace): string => `and run: ${remodelCommand(cube, "--model", "model.json")}`;
