import { AwsClient } from "aws4fetch";
import { TriecubeError } from "../errors.ts";
import { failedOperation } from "./file-errors.ts";
import { encodePath, type Reply, sendWithRetries } from "./http.ts";
import {
  type CredentialSource,
  type Credentials,
  credentialSource,
  environmentVariable,
  type S3Keys,
} from "./s3-credentials.ts";
import { xmlField } from "./s3-xml.ts";

/** Settings of `s3Store`. What is left out comes from the environment variable named with it. */
export interface S3StoreOptions extends S3Keys {
  /** The URL of a service other than Amazon's: `AWS_ENDPOINT_URL_S3` or `AWS_ENDPOINT_URL`. */
  endpoint?: string;
  /** `AWS_REGION` or `AWS_DEFAULT_REGION`, else us-east-1. */
  region?: string;
}

interface S3Request {
  method: "GET" | "HEAD" | "PUT" | "DELETE";
  key: string;
  /** The statuses that are answers. Any other is thrown. */
  expect: number[];
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: Uint8Array<ArrayBuffer>;
}

const VERBS = { GET: "read", HEAD: "read", PUT: "write", DELETE: "delete" };

const CAUSES: Record<string, string> = {
  ExpiredToken: "The session token has expired. Sign in again, or get new keys.",
  TokenRefreshRequired: "The session token has expired. Sign in again, or get new keys.",
  RequestTimeTooSkewed: "This machine's clock is too far from the server's. Set it right.",
};

const errorCode = ({ status, body }: Reply): string | undefined =>
  status < 300 ? undefined : xmlField(new TextDecoder().decode(body), "Code");

/** S3 gives this the status 400, like faults that never pass. */
const isTimeout = (reply: Reply): boolean => errorCode(reply) === "RequestTimeout";

/** Signs and sends the requests for one bucket. */
export class S3Client {
  readonly endpoint: string | undefined;
  readonly region: string;
  readonly #bucket: string;
  readonly #bucketUrl: string;
  readonly #credentials: CredentialSource;
  readonly #signingKeys = new Map<string, ArrayBuffer>();

  constructor(bucket: string, options: S3StoreOptions) {
    if (!/^\w[\w.-]*$/.test(bucket)) {
      throw new TriecubeError("INVALID_ARGUMENT", 'An S3 URL is like "s3://bucket/prefix", with no keys in it.');
    }
    this.#bucket = bucket;
    this.endpoint =
      options.endpoint ?? environmentVariable("AWS_ENDPOINT_URL_S3") ?? environmentVariable("AWS_ENDPOINT_URL");
    this.region =
      options.region ?? environmentVariable("AWS_REGION") ?? environmentVariable("AWS_DEFAULT_REGION") ?? "us-east-1";
    if (!/^[\w-]+$/.test(this.region)) {
      throw new TriecubeError(
        "INVALID_ARGUMENT",
        `${JSON.stringify(this.region)} is no region. Give one like eu-west-1.`,
      );
    }
    if (this.endpoint !== undefined && !/^https?:\/\/[^@?#]+$/.test(this.endpoint)) {
      throw new TriecubeError("INVALID_ARGUMENT", "The S3 endpoint must be a plain http:// or https:// URL.");
    }
    const host = `s3.${this.region}.amazonaws.com${this.region.startsWith("cn-") ? ".cn" : ""}`;
    // Amazon's certificate does not cover a host name made from a bucket with dots.
    const inPath = this.endpoint?.replace(/\/$/, "") ?? (bucket.includes(".") ? `https://${host}` : undefined);
    this.#bucketUrl = inPath ? `${inPath}/${bucket}` : `https://${bucket}.${host}`;
    this.#credentials = credentialSource(options);
  }

  placeOf(key: string): string {
    return `s3://${this.#bucket}/${key}`;
  }

  async send(request: S3Request): Promise<Reply> {
    const { method, key, expect, query = {}, headers, body } = request;
    const place = this.placeOf(key || (query.prefix ?? ""));
    const search = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    const url = `${this.#bucketUrl}/${encodePath(key)}${search.length > 0 ? "?" : ""}${search.join("&")}`;
    // A redirect is not followed, so that a session token goes to the endpoint alone.
    const init: RequestInit = { method, headers, body, redirect: "manual", cache: "no-store" };
    const keys = await this.#credentials();
    const settings = { region: this.region, service: "s3", cache: this.#signingKeys };
    const signer = typeof keys === "string" ? undefined : new AwsClient({ ...keys, ...settings });
    const send = async () => fetch((await signer?.sign(url, init)) ?? new Request(url, init));
    const reply = await sendWithRetries(place, send, isTimeout);
    const code = errorCode(reply);
    if (code === "NoSuchBucket") {
      throw new TriecubeError("NOT_FOUND", `There is no bucket ${this.#bucket}. Create it, or check the endpoint.`);
    }
    if (expect.includes(reply.status)) return reply;
    if (method === "HEAD" && (reply.status === 400 || reply.status === 403)) return this.#headByGet(request);
    const finding = `the server answered ${reply.status}${code ? ` (${code})` : ""}`;
    throw failedOperation(VERBS[method], place, finding, CAUSES[code ?? ""] ?? this.#remedy(reply, keys));
  }

  /** The answer to a HEAD has no body to name a failure's cause in, so the same is asked by a GET of one byte. */
  async #headByGet({ key, expect }: S3Request): Promise<Reply> {
    const range = { range: "bytes=0-0" };
    const reply = await this.send({ method: "GET", key, headers: range, expect: [...expect, 206, 416] });
    if (expect.includes(reply.status)) return reply;
    const headers = new Headers(reply.headers);
    headers.set("content-length", headers.get("content-range")?.split("/")[1] ?? "0");
    return { ...reply, status: 200, headers };
  }

  #remedy({ status, headers }: Reply, keys: Credentials | string): string {
    const region = headers.get("x-amz-bucket-region");
    if (region && region !== this.region) return `The bucket is in ${region}: set AWS_REGION or the region option.`;
    if (status !== 403) return "Check the endpoint and the region, or try again later.";
    if (typeof keys === "string") return keys;
    return "Check the keys, and that they may list the bucket and get, put and delete its objects.";
  }
}
