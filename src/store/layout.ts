// Every path in a store is made here, from a number or from random bytes. No name that a user chose becomes one.
import { TriecubeError } from "../errors.ts";

/** Holds the block files that manifests refer to. */
export const DATA_FOLDER = "data";
/** Holds one folder for each running build. */
export const SCRATCH_FOLDER = "scratch";
/** Holds the manifests. */
export const VERSIONS_FOLDER = "versions";
/** A copy of the newest manifest's header, for readers that cannot list. */
export const POINTER_PATH = `${VERSIONS_FOLDER}/newest.tcm`;
/** Present while a writer that keeps losing races asks the others to wait. */
export const TURN_PATH = `${VERSIONS_FOLDER}/turn.tcm`;
/** An empty file that is created twice, to learn whether a service refuses the second time. */
export const PROBE_PATH = `${VERSIONS_FOLDER}/probe.tcm`;
/** Random bytes that decide the numbers of users in published copies. */
export const SECRET_PATH = "secret.key";

const HEX_DIGITS = "0123456789abcdef";

/** Lower-case hexadecimal digits. */
export function toHex(bytes: Uint8Array): string {
  let hex = "";
  for (const byte of bytes) hex += HEX_DIGITS[byte >> 4] + HEX_DIGITS[byte & 15];
  return hex;
}

const randomName = (): string => toHex(crypto.getRandomValues(new Uint8Array(12)));

/** A name for a block file or a temporary file, which nobody else will draw. */
export const newFileName = (): string => `${randomName()}.tcb`;

/** A folder for one build's intermediate files. Vacuum empties it if the build dies. */
export const newScratchFolder = (): string => `${SCRATCH_FOLDER}/${randomName()}`;

/** Whether a path was made from `newFileName`. Vacuum leaves all other files alone. */
export function isGeneratedPath(path: string): boolean {
  return /^(data|versions|scratch(\/[0-9a-f]{24})?)\/[0-9a-f]{24}\.tcb$/.test(path);
}

/** Where a version's manifest is. */
export const manifestPath = (version: number): string => `${VERSIONS_FOLDER}/${`${version}`.padStart(12, "0")}.tcm`;

/** Where a version's manifest is set aside, to outlast its successors'. */
export const keptManifestPath = (version: number): string => manifestPath(version).replace(".", ".kept.");

const numbersAmong = (files: readonly { path: string }[], pattern: RegExp): number[] =>
  files
    .flatMap(({ path }) => pattern.exec(path)?.[1] ?? [])
    .sort()
    .map(Number);

/** The versions whose manifests are among the files, ascending. */
export const versionsAmong = (files: readonly { path: string }[]): number[] =>
  numbersAmong(files, /^versions\/(\d{12})\.tcm$/);

/** Likewise, those that were set aside. */
export const keptVersionsAmong = (files: readonly { path: string }[]): number[] =>
  numbersAmong(files, /^versions\/(\d{12})\.kept\.tcm$/);

/** Gives `path` back unless it could lead out of a store, as one from a forged manifest might. */
export function checkedPath(path: string): string {
  if (!/^\/|\\|(^|\/)\.\.?(\/|$)/.test(path)) return path;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `${JSON.stringify(path)} is not a path inside a store. Give a relative one, with "/" between parts and no "..".`,
  );
}
