import { TriecubeError } from "../errors.ts";
import { concatBytes } from "./concat.ts";
import { bytesOfRange, READ_STATUSES, rangeHeader } from "./http.ts";
import { checkedPath, PROBE_PATH, VERSIONS_FOLDER } from "./layout.ts";
import { S3Client, type S3StoreOptions } from "./s3-client.ts";
import { listObjects } from "./s3-listing.ts";
import type { Store } from "./store.ts";

export type { S3StoreOptions };

/** A store at `s3://bucket/prefix`, on Amazon S3 or any service that honours `If-None-Match` on writes. */
export function s3Store(url: string, options: S3StoreOptions = {}): Store {
  const [, bucket, folder] = /^s3:\/\/(\w[\w.-]*)(?:\/(.*?)\/?)?$/.exec(url) ?? [];
  if (!bucket) {
    throw new TriecubeError(
      "INVALID_ARGUMENT",
      's3Store needs a URL such as "s3://bucket/prefix", with no keys in it.',
    );
  }
  const root = folder ? `${checkedPath(folder)}/` : "";
  const location = `s3://${bucket}/${root}`.slice(0, -1);
  const client = new S3Client(bucket, options);
  const keyOf = (path: string): string => root + checkedPath(path);

  async function put(path: string, parts: readonly Uint8Array[], headers?: Record<string, string>): Promise<boolean> {
    const request = { key: keyOf(path), headers, body: concatBytes(parts), expect: [200, 412] };
    return (await client.send({ method: "PUT", ...request })).status === 200;
  }
  const putIfAbsent = (path: string, parts: readonly Uint8Array[]) => put(path, parts, { "if-none-match": "*" });

  // A service that ignored the condition would let one commit overwrite another without a sign.
  let exclusive = false;
  async function requireExclusiveWrites(): Promise<void> {
    exclusive ||= !(await putIfAbsent(PROBE_PATH, [])) || !(await putIfAbsent(PROBE_PATH, []));
    if (exclusive) return;
    throw new TriecubeError(
      "UNSUPPORTED",
      `The service behind ${location} ignores If-None-Match, so commits could overwrite each other. Use one that has conditional writes.`,
    );
  }

  return {
    location,
    // Another process could not open it without the keys, and an address carries none.
    address: options.accessKeyId
      ? undefined
      : { kind: "s3", url: location, endpoint: client.endpoint, region: client.region },
    async read(path, range) {
      const request = { key: keyOf(path), headers: rangeHeader(range), expect: [...READ_STATUSES, 404] };
      const reply = await client.send({ method: "GET", ...request });
      return reply.status === 404 ? undefined : bytesOfRange(reply, range);
    },
    async size(path) {
      const reply = await client.send({ method: "HEAD", key: keyOf(path), expect: [200, 404] });
      return reply.status === 404 ? undefined : Number(reply.headers.get("content-length"));
    },
    async create(path, parts) {
      if (path.startsWith(`${VERSIONS_FOLDER}/`)) await requireExclusiveWrites();
      return putIfAbsent(path, parts);
    },
    replace: async (path, bytes) => void (await put(path, [bytes])),
    async list(prefix) {
      const objects = await listObjects(client, keyOf(prefix));
      return objects.map(({ path, size, modified }) => ({ path: path.slice(root.length), size, modified }));
    },
    delete: async (path) => void (await client.send({ method: "DELETE", key: keyOf(path), expect: [200, 204, 404] })),
  };
}
