// Files, folders, standard input and S3 objects as a source.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { TriecubeError } from "../../src/errors.ts";
import type { FileSource, InputFile, InputOptions, InputStream, Split } from "../../src/input/index.ts";
import { missingFile } from "../../src/store/file-errors.ts";
import type { Store } from "../../src/store/store.ts";
import { nodeHost } from "./build-host.ts";
import { attempt, gunzip, localFile, localStream } from "./local-file.ts";
import { isLocalStore } from "./local-store.ts";
import { openStore } from "./open-store.ts";

const S3_URL = /^(s3:\/\/[^/]+)\/?(.*)$/is;

/** Hadoop and Spark leave `_SUCCESS`, `_temporary/` and `.crc` files beside the data. */
const isHidden = (name: string) => name.startsWith(".") || (name.startsWith("_") && !name.includes("="));
const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);

/** Inputs by their real path or URL, so that neither a link nor a repeated argument counts rows twice. */
type Listing = [identity: string, input: InputFile | InputStream][];

/** `parents` are the real paths of the folders above, to which a link may lead back. */
function listLocal(path: string, parents: string[] = []): Listing {
  const stats = path === "-" ? undefined : attempt(path, () => statSync(path));
  if (!stats || !(stats.isFile() || stats.isDirectory())) return parents.length ? [] : [[path, localStream(path)]];
  const real = attempt(path, () => realpathSync(path));
  if (stats.isFile()) return [[real, localFile(path, stats.size)]];
  if (parents.includes(real)) return [];
  const names = attempt(path, () => readdirSync(path)).filter((name) => !isHidden(name));
  if (isLocalStore(path)) {
    if (parents.length) return [];
    throw new TriecubeError("INVALID_ARGUMENT", `${path} is a store, not a folder of files to read. Name the files.`);
  }
  return names.sort().flatMap((name) => listLocal(join(path, name), [...parents, real]));
}

function remoteFile(bucket: Store, key: string, size: number): InputFile {
  const location = `${bucket.location}/${key}`;
  return {
    name: location,
    size,
    location,
    async read(range) {
      const bytes = await bucket.read(key, range);
      if (!bytes) throw missingFile(bucket, key);
      return bytes;
    },
    gunzip,
  };
}

async function listRemote(bucketUrl: string, key: string): Promise<InputFile[]> {
  const bucket = await openStore(bucketUrl);
  const size = /(^|\/)$/.test(key) ? undefined : await bucket.size(key);
  if (size !== undefined) return [remoteFile(bucket, key, size)];
  const prefix = key.replace(/([^/])$/, "$1/");
  const found = (await bucket.list(prefix)).filter(
    ({ path }) => !path.endsWith("/") && !path.slice(prefix.length).split("/").some(isHidden),
  );
  return found.map(({ path, size }) => remoteFile(bucket, path, size)).sort(byName);
}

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
        const [, bucket, key] = S3_URL.exec(path) ?? [];
        const found: Listing = bucket
          ? (await listRemote(bucket, key)).map((file) => [file.name, file])
          : listLocal(path);
        if (!found.length)
          throw new TriecubeError("NOT_FOUND", `There are no files to read in ${path}. Check the path.`);
        for (const [identity, input] of found) if (!inputs.has(identity)) inputs.set(identity, input);
      }
      return [...inputs.values()].map((input) => ({ ...input, options, host: nodeHost }));
    },
  };
}

/** Opens the file of a split that has a `location`, in a worker or on another machine. */
export async function reopenFile({ location, size }: Pick<Split, "location" | "size">): Promise<InputFile> {
  const [, bucket, key] = S3_URL.exec(location as string) ?? [];
  return bucket ? remoteFile(await openStore(bucket), key, size) : localFile(location as string, size);
}
