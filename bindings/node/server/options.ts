import * as v from "valibot";
import { DEFAULT_MEMORY } from "../../../src/cube/build/options.ts";
import { TriecubeError } from "../../../src/errors.ts";
import { requireOptions } from "../../../src/values/options.ts";
import { isLoopback, LOOPBACK } from "./listen.ts";
import { newSecret } from "./secret.ts";

/** How to serve a store. */
export interface ServeOptions {
  /** The address to listen on. 127.0.0.1 by default. Any that other machines can reach needs `tls` or `tlsProxy`. */
  host?: string;
  /** For PostgreSQL's protocol. 5433 by default, and 0 takes a free one. */
  port?: number;
  /** For HTTP. 8743 by default, and 0 takes a free one. */
  httpPort?: number;
  /** By default `TRIECUBE_PASSWORD`, or else a random one. */
  password?: string;
  /** A certificate and its key, in PEM. Both ports then need TLS. */
  tls?: { cert: string; key: string };
  /** Says that a proxy in front of the server provides TLS. */
  tlsProxy?: boolean;
  /** Takes rows posted over HTTP. */
  allowWrites?: boolean;
  /** The origins, such as `https://app.example.com`, whose pages may call the server. None by default. */
  allowOrigins?: string[];
  /** The memory budget of all queries together, in bytes. 1 GiB by default. */
  memory?: number;
  /** How many threads answer queries. By default one for each core, as far as the budget gives each 256 MB. */
  workers?: number;
  /** The milliseconds that a query may take, or 0 for any. A minute by default. */
  timeout?: number;
  /** The milliseconds after which a silent connection is closed, or 0 for never. An hour by default. */
  idleTimeout?: number;
  /** On each port. 500 by default. */
  maxConnections?: number;
  /** A file to append the history of queries to. */
  history?: string;
  /** Hears of failures that no client is told of. By default they are process warnings. */
  onError?: (error: unknown) => void;
}

const DEFAULTS = {
  host: LOOPBACK,
  port: 5433,
  httpPort: 8743,
  allowWrites: false,
  allowOrigins: [] as string[],
  memory: DEFAULT_MEMORY,
  timeout: 60_000,
  idleTimeout: 3_600_000,
  maxConnections: 500,
  onError: (error: unknown): void => process.emitWarning(error as Error),
};

const between = (least: number, most: number, message: string) =>
  v.optional(v.pipe(v.number(message), v.integer(message), v.minValue(least, message), v.maxValue(most, message)));
const text = (message: string) => v.optional(v.pipe(v.string(message), v.nonEmpty(message)));
const flag = v.optional(v.boolean("true or false"));
const port = between(0, 65_535, "a port from 0 to 65535");
const duration = between(0, 2 ** 31 - 1, "whole milliseconds, up to 24 days");
const isOrigin = (given: unknown): boolean =>
  URL.canParse(given as string) && new URL(given as string).origin === given;

const RULES = {
  host: text("a host's name or address"),
  port,
  httpPort: port,
  tlsProxy: flag,
  allowWrites: flag,
  allowOrigins: v.optional(
    v.array(v.custom(isOrigin, "an origin with no path, such as https://app.example.com"), "a list of origins"),
  ),
  memory: between(2 ** 20, Number.MAX_SAFE_INTEGER, "a number of bytes, at least 1 MB"),
  workers: between(1, 256, "a number of threads from 1 to 256"),
  timeout: duration,
  idleTimeout: duration,
  maxConnections: between(1, 100_000, "a number from 1 to 100,000"),
  history: text("a file's path"),
  onError: v.optional(v.function("a function")),
  // A message about a rule shows the value, so secrets are checked apart.
  password: v.optional(v.unknown()),
  tls: v.optional(v.unknown()),
};
const SECRET_RULES = v.object({
  password: v.pipe(v.string(), v.nonEmpty()),
  tls: v.optional(v.strictObject({ cert: v.pipe(v.string(), v.nonEmpty()), key: v.pipe(v.string(), v.nonEmpty()) })),
});

export type ServerSettings = ServeOptions & typeof DEFAULTS & { password: string };

/** Checks the options, and fills in the defaults. */
export function serverSettings(options: ServeOptions): ServerSettings {
  requireOptions("serve", options, RULES);
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const settings: ServerSettings = { ...DEFAULTS, password: process.env.TRIECUBE_PASSWORD || newSecret(), ...given };
  if (!v.is(SECRET_RULES, settings as unknown)) {
    throw new TriecubeError(
      "INVALID_ARGUMENT",
      "password must be text that is not empty, and tls must be { cert, key } as PEM text.",
    );
  }
  if (isLoopback(settings.host) || settings.tls || settings.tlsProxy) return settings;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `Other machines can reach ${settings.host}, so it needs TLS. Give --tls-cert and --tls-key or, if a proxy provides TLS, --tls-proxy.`,
  );
}
