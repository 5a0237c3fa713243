import { createHash } from "node:crypto";
import { onTestFinished, vi } from "vitest";
import { serve } from "./static-server.ts";

const escapeXml = (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
const tagOf = (body) => `"${createHash("md5").update(body).digest("hex")}"`;

export const s3Error = (response, status, code) =>
  response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);

/** A page of two keys, whose token is the last key itself, as Ceph's is. */
function listing(objects, query) {
  const after = query.get("continuation-token") ?? "";
  const keys = [...objects.keys()].sort().filter((key) => key.startsWith(query.get("prefix")) && key > after);
  const contents = keys.slice(0, 2).map((key) => {
    const body = objects.get(key);
    return `<Contents><Key>${encodeURIComponent(key)}</Key><Size>${body.length}</Size><ETag>${escapeXml(tagOf(body))}</ETag></Contents>`;
  });
  const token = keys.length > 2 ? `<NextContinuationToken>${escapeXml(keys[1])}</NextContinuationToken>` : "";
  return `<ListBucketResult><EncodingType>url</EncodingType>${token}${contents.join("")}</ListBucketResult>`;
}

/** A bucket that can be read, for one test, with the environment aimed at it. `intercept` may answer first. */
export async function mockS3(contents, intercept = () => false) {
  const objects = new Map(Object.entries(contents));
  const requests = [];
  const { url, close } = await serve((request, response) => {
    requests.push(request);
    if (intercept(request, response)) return;
    const { pathname, searchParams } = new URL(request.url, "http://host");
    if (searchParams.has("list-type")) return response.end(listing(objects, searchParams));
    const body = objects.get(decodeURIComponent(pathname).replace("/bucket/", ""));
    if (body === undefined) return s3Error(response, 404, "NoSuchKey");
    const etag = tagOf(body);
    if ((request.headers["if-match"] ?? etag) !== etag) return s3Error(response, 412, "PreconditionFailed");
    const [, start = 0, end = body.length - 1] = /bytes=(\d+)-(\d+)/.exec(request.headers.range ?? "") ?? [];
    const part = body.slice(Number(start), Number(end) + 1);
    response.writeHead(request.headers.range ? 206 : 200, { etag, "content-length": part.length }).end(part);
  });
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) vi.stubEnv(name, undefined);
  const environment = {
    AWS_ENDPOINT_URL: url,
    AWS_ACCESS_KEY_ID: "key",
    AWS_SECRET_ACCESS_KEY: "secret",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    return close();
  });
  return { objects, requests };
}
