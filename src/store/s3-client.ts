import { AwsClient } from "aws4fetch";
import { TriecubeError } from "../errors.ts";
import { failedOperation } from "./file-errors.ts";
import { encodePath, type Reply, sendWithRetries } from "./http.ts";

/** Settings of `s3Store`. What is left out comes from the environment variable named with it. */
export interface S3StoreOptions {
  /** The URL of a service other than Amazon's: `AWS_ENDPOINT_URL_S3` or `AWS_ENDPOINT_URL`. */
  endpoint?: string;
  /** `AWS_REGION` or `AWS_DEFAULT_REGION`, else us-east-1. */
  region?: string;
  /** `AWS_ACCESS_KEY_ID`. With no key, requests are anonymous. */
  accessKeyId?: string;
  /** `AWS_SECRET_ACCESS_KEY`. */
  secretAccessKey?: string;
  /** `AWS_SESSION_TOKEN`. */
  sessionToken?: string;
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

const variable = (name: string): string | undefined => globalThis.process?.env[name] || undefined;

/** The text of the first `tag` element. S3's answers are flat, and listings ask for percent-encoded keys. */
export const xmlField = (xml: string, tag: string): string | undefined =>
  new RegExp(`<${tag}>([^<]*)</${tag}>`).exec(xml)?.[1];

function credentialsOf(options: S3StoreOptions): S3StoreOptions {
  // Keys are taken as a set, so that a token from the environment never joins a key from the options.
  if (options.accessKeyId || options.secretAccessKey) return options;
  return {
    accessKeyId: variable("AWS_ACCESS_KEY_ID"),
    secretAccessKey: variable("AWS_SECRET_ACCESS_KEY"),
    sessionToken: variable("AWS_SESSION_TOKEN"),
  };
}

/** Signs and sends the requests for one bucket. */
export class S3Client {
  readonly endpoint: string | undefined;
  readonly region: string;
  readonly #bucket: string;
  readonly #bucketUrl: string;
  readonly #signer: AwsClient | undefined;

  constructor(bucket: string, options: S3StoreOptions) {
    this.#bucket = bucket;
    this.endpoint = options.endpoint ?? variable("AWS_ENDPOINT_URL_S3") ?? variable("AWS_ENDPOINT_URL");
    this.region = options.region ?? variable("AWS_REGION") ?? variable("AWS_DEFAULT_REGION") ?? "us-east-1";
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

    const { accessKeyId, secretAccessKey, sessionToken } = credentialsOf(options);
    if (accessKeyId && secretAccessKey) {
      this.#signer = new AwsClient({ accessKeyId, secretAccessKey, sessionToken, region: this.region, service: "s3" });
    } else if (accessKeyId || secretAccessKey) {
      throw new TriecubeError(
        "INVALID_ARGUMENT",
        "S3 needs both an access key id and its secret access key. Give both.",
      );
    }
  }

  async send({ method, key, expect, query = {}, headers, body }: S3Request): Promise<Reply> {
    const place = `s3://${this.#bucket}/${key || (query.prefix ?? "")}`;
    const search = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    const url = `${this.#bucketUrl}/${encodePath(key)}${search.length > 0 ? "?" : ""}${search.join("&")}`;
    // A redirect is not followed, so that a session token goes to the endpoint alone.
    const init: RequestInit = { method, headers, body, redirect: "manual", cache: "no-store" };
    const reply = await sendWithRetries(place, async () =>
      fetch((await this.#signer?.sign(url, init)) ?? new Request(url, init)),
    );
    const xml = reply.status < 300 ? "" : new TextDecoder().decode(reply.body);
    const code = xmlField(xml, "Code");
    if (code === "NoSuchBucket") {
      throw new TriecubeError("NOT_FOUND", `There is no bucket ${this.#bucket}. Create it, or check the endpoint.`);
    }
    if (expect.includes(reply.status)) return reply;
    const finding = `the server answered ${reply.status}${code ? ` (${code})` : ""}`;
    throw failedOperation(VERBS[method], place, finding, this.#remedy(reply));
  }

  #remedy({ status, headers }: Reply): string {
    const region = headers.get("x-amz-bucket-region");
    if (region && region !== this.region) return `The bucket is in ${region}: set AWS_REGION or the region option.`;
    if (status !== 403) return "Check the endpoint and the region, or try again later.";
    return this.#signer
      ? "Check the keys, and that they may list the bucket and get, put and delete its objects."
      : "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or pass the keys as options.";
  }
}
