// Objects of S3 as inputs.
import type { InputFile } from "../../src/input/index.ts";
import { changedInput } from "../../src/input/source/byte-reader.ts";
import { isHiddenName } from "../../src/input/source/hidden-names.ts";
import { LruCache } from "../../src/runtime/lru-cache.ts";
import { bytesOfRange, READ_STATUSES, rangeHeader } from "../../src/store/http.ts";
import { VERSIONS_FOLDER } from "../../src/store/layout.ts";
import { S3Client } from "../../src/store/s3-client.ts";
import { listObjects, type S3Object } from "../../src/store/s3-listing.ts";
import { isTablePart, LOG_FOLDERS, refuseLakeTable } from "./lake-tables.ts";
import { gunzip } from "./local-file.ts";
import { storeAsInput } from "./local-listing.ts";

const HEAD_BYTES = 1 << 18;
const KEPT_HEAD_BYTES = 32 << 20;
const MANIFEST = new RegExp(`^(.*/|)${VERSIONS_FOLDER}/[^/]*\\.tcm$`, "s");

/** Listings and headers do not all quote an ETag. */
const bareTag = (etag: string | null | undefined): string | undefined => etag?.replace(/^W\/|"/g, "") || undefined;

function parse(url: string): [client: S3Client, key: string] {
  const [, bucket, key] = /^s3:\/\/([^/]*)\/?(.*)$/is.exec(url) as string[];
  return [new S3Client(bucket, {}), key];
}

/** Every read asks for the version that was listed, and checks the answer in case the service ignored that. */
function objectFile(client: S3Client, key: string, size: number, version: string | undefined): InputFile {
  const location = client.placeOf(key);
  return {
    name: location,
    size,
    location,
    version,
    async read(range) {
      const headers = { ...rangeHeader(range), ...(version && { "if-match": `"${version}"` }) };
      const reply = await client.send({ method: "GET", key, headers, expect: [...READ_STATUSES, 404, 412] });
      const served = bareTag(reply.headers.get("etag")) ?? version;
      if (!READ_STATUSES.includes(reply.status) || (version && served !== version)) throw changedInput(location);
      return bytesOfRange(reply, range);
    },
    gunzip,
  };
}

/** A file's start is read to find its format, to survey its keys and to hash it, so it is fetched only once. */
function keepingHead(file: InputFile, heads: LruCache<string, Promise<Uint8Array>>): InputFile {
  const length = Math.min(file.size, HEAD_BYTES);
  return {
    ...file,
    async read(range) {
      if (Math.min(range.offset + range.length, file.size) > length) return file.read(range);
      const head = heads.get(file.name) ?? file.read({ offset: 0, length });
      heads.set(file.name, head, length);
      head.catch(() => heads.delete(file.name));
      return (await head).subarray(range.offset, range.offset + range.length);
    },
  };
}

export const reopenObject = (url: string, size: number, version: string | undefined): InputFile =>
  objectFile(...parse(url), size, version);

function refuseLakeTables(client: S3Client, objects: S3Object[]): void {
  for (const { path } of objects) {
    const parts = path.split("/");
    for (const [depth, folder] of parts.slice(0, -1).entries()) {
      refuseLakeTable(client.placeOf(parts.slice(0, depth).join("/")), folder, [parts[depth + 1]]);
    }
  }
}

/** The logs of a table that a prefix may be a part of. Keys that may list only the prefix find none. */
async function logsAbove(client: S3Client, prefix: string): Promise<S3Object[]> {
  const parts = prefix.split("/").slice(0, -1);
  if (!isTablePart(parts.at(-1) ?? "")) return [];
  const root = parts.slice(0, parts.findLastIndex((part) => !isTablePart(part)) + 1);
  const logs = LOG_FOLDERS.map((folder) => listObjects(client, [...root, folder, ""].join("/")).catch(() => []));
  return (await Promise.all(logs)).flat();
}

/** The object at a URL, or else those under it, less hidden ones and stores. */
async function findObjects(url: string): Promise<InputFile[]> {
  const [client, key] = parse(url);
  const head = /(^|\/)$/.test(key) ? undefined : await client.send({ method: "HEAD", key, expect: [200, 404] });
  if (head?.status === 200) {
    return [objectFile(client, key, Number(head.headers.get("content-length")), bareTag(head.headers.get("etag")))];
  }
  const prefix = key.replace(/([^/])$/, "$1/");
  const [objects, logs] = await Promise.all([listObjects(client, prefix), logsAbove(client, prefix)]);
  refuseLakeTables(client, [...logs, ...objects]);
  const stores = [...new Set(objects.flatMap(({ path }) => MANIFEST.exec(path)?.[1] ?? []))];
  if (stores.includes(prefix)) throw storeAsInput(url);
  const isData = ({ path }: S3Object): boolean =>
    !path.endsWith("/") &&
    !path.slice(prefix.length).split("/").some(isHiddenName) &&
    !stores.some((store) => path.startsWith(store));
  return objects
    .filter(isData)
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map(({ path, size, etag }) => ({ ...objectFile(client, path, size, bareTag(etag)), folder: url }));
}

export async function listS3(url: string): Promise<InputFile[]> {
  const heads = new LruCache<string, Promise<Uint8Array>>({ capacity: KEPT_HEAD_BYTES });
  return (await findObjects(url)).map((file) => keepingHead(file, heads));
}
