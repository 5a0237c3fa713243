import { failedOperation } from "./file-errors.ts";
import type { S3Client } from "./s3-client.ts";
import { xmlField } from "./s3-xml.ts";
import type { StoredFile } from "./store.ts";

/** An object of a bucket. Its `path` is its whole key. */
export interface S3Object extends StoredFile {
  etag: string | undefined;
}

/** Some services ignore the request to encode keys, and some honour it without saying so. */
function decodeKey(key: string, isConfirmed: boolean): string {
  const isEncoded = isConfirmed || (key.includes("%") && /^(?:[\w.~*/+!'()-]|%[\dA-F]{2})*$/.test(key));
  return isEncoded ? decodeURIComponent(key.replaceAll("+", " ")) : key;
}

/** Every object whose key starts with `prefix`. */
export async function listObjects(client: S3Client, prefix: string): Promise<S3Object[]> {
  const objects: S3Object[] = [];
  const query: Record<string, string> = { "list-type": "2", "encoding-type": "url", prefix };
  for (;;) {
    const reply = await client.send({ method: "GET", key: "", query, expect: [200] });
    const xml = new TextDecoder().decode(reply.body);
    const isConfirmed = xmlField(xml, "EncodingType") === "url";
    for (const entry of xml.split("<Contents>").slice(1)) {
      const field = (tag: string): string => xmlField(entry, tag) ?? "";
      objects.push({
        path: decodeKey(field("Key"), isConfirmed),
        size: Number(field("Size")),
        modified: Date.parse(field("LastModified")),
        etag: xmlField(entry, "ETag"),
      });
    }
    const token = xmlField(xml, "NextContinuationToken");
    if (!token && xmlField(xml, "IsTruncated") !== "true") return objects;
    if (!token || token === query["continuation-token"]) {
      const finding = "the service cut the listing short, and gave no way to go on";
      throw failedOperation("list", client.placeOf(prefix), finding, "Use a service that has ListObjectsV2.");
    }
    query["continuation-token"] = token;
  }
}
