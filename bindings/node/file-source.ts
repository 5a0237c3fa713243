// Files, folders, standard input and S3 objects as a source.
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { TriecubeError } from "../../src/errors.ts";
import type { FileAddress, FileSource, InputFile, InputOptions, InputStream } from "../../src/input/index.ts";
import { nodeHost } from "./host.ts";
import { localFile } from "./local-file.ts";
import { type Listing, listLocal, refuseGlobbedTable } from "./local-listing.ts";

const isS3 = (place: string): boolean => /^s3:\/\//i.test(place);
/** Loaded on demand, which keeps the start of a local command short. */
const loadS3 = () => import("./s3-input.ts");

/**
 * Files to build from: paths of files or folders, `s3://` URLs of objects or prefixes, and `-` for standard input.
 * Folders are read in full, except for stores and names that start with `.` or `_`. Those named like `dt=2026-01-01`
 * are columns.
 */
export function fileSource(paths: string | URL | (string | URL)[], options: InputOptions = {}): FileSource {
  return {
    async listInputs() {
      const inputs = new Map<string, InputFile | InputStream>();
      for (const given of [paths].flat()) {
        const path = given instanceof URL && given.protocol === "file:" ? fileURLToPath(given) : String(given);
        if (/^https?:\/\//i.test(path)) {
          throw new TriecubeError("UNSUPPORTED", `${path} is a file on the web. Download it first, or pipe it in.`);
        }
        const found: Listing = isS3(path)
          ? (await (await loadS3()).listS3(path)).map((file) => [file.name, file])
          : listLocal(path);
        if (!found.length)
          throw new TriecubeError("NOT_FOUND", `There are no files to read in ${path}. Check the path.`);
        for (const [identity, input] of found) if (!inputs.has(identity)) inputs.set(identity, input);
      }
      refuseGlobbedTable([...inputs].flatMap(([path, { folder }]) => (folder || !isAbsolute(path) ? [] : path)));
      return [...inputs.values()].map((input) => ({ ...input, options, host: nodeHost }));
    },
  };
}

/** Opens a file that has a `location` in a worker or on another machine. Reads fail if it is no longer that version. */
export async function reopenFile({ location, size, version }: FileAddress): Promise<InputFile> {
  const place = location as string;
  return isS3(place) ? (await loadS3()).reopenObject(place, size, version) : localFile(place, size, version as string);
}
