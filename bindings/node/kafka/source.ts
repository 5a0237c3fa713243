import { isIP } from "node:net";
import type { ConnectionOptions } from "node:tls";
import * as v from "valibot";
import type { MessageLog } from "../../../src/database/stream/log/message-log.ts";
import { TriecubeError } from "../../../src/errors.ts";
import { requireOptions } from "../../../src/values/options.ts";
import { BadRowsLog } from "../bad-rows-log.ts";

export const SASL_MECHANISMS = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] as const;

type Pem = string | Uint8Array;

/** How to reach the brokers. */
export interface KafkaOptions {
  /** `true`, or options of `tls.connect`, with certificates and the key as PEM. */
  tls?: boolean | { ca?: Pem | Pem[]; cert?: Pem; key?: Pem; passphrase?: string; servername?: string };
  sasl?: {
    mechanism: (typeof SASL_MECHANISMS)[number];
    username?: string;
    password?: string;
    /** For OAUTHBEARER. A function is asked again for each connection. */
    token?: string | (() => string | Promise<string>);
  };
  /** The file that bad messages are added to, unless `onBadRows` takes them. A new one in the working folder by default. */
  badRows?: string;
}

const DEFAULT_PORT = 9092;
const KAFKA_URL = /^kafka:\/\/([^/@]+)\/([\w.-]{1,249})\/?$/i;
const BROKER = /^(?:\[([\da-f:.]+)\]|([^:\s]+))(?::(\d{1,5}))?$/i;

const RULES = {
  tls: v.optional(v.union([v.boolean(), v.looseObject({})], "true, or the options of tls.connect")),
  sasl: v.optional(
    v.looseObject(
      { mechanism: v.picklist(SASL_MECHANISMS, `a mechanism among ${SASL_MECHANISMS.join(", ")}`) },
      "a mechanism with its credentials",
    ),
  ),
  badRows: v.optional(v.string("the path of a file")),
};

function parseUrl(url: string) {
  const [, address = "", topic] = KAFKA_URL.exec(url) ?? [];
  const brokers = address.split(",").map((broker) => BROKER.exec(broker));
  if (!topic || brokers.some((broker) => !broker || Number(broker[3]) > 65_535)) {
    // The URL is not repeated, as it may hold a password.
    throw new TriecubeError(
      "INVALID_ARGUMENT",
      "Give a topic as kafka://host:port/topic, with commas between several brokers. Credentials and options do not go in the URL: see --sasl and --tls.",
    );
  }
  const bootstrapBrokers = (brokers as RegExpExecArray[]).map(([, v6, host = v6, port]) => ({
    host,
    port: Number(port ?? DEFAULT_PORT),
  }));
  return { address, topic, bootstrapBrokers };
}

/** A Kafka topic, as `kafka://host:port/topic`, for `Database.stream`. It needs Node 22 and @platformatic/kafka. */
export function kafkaSource(url: string, options: KafkaOptions = {}): MessageLog {
  requireOptions("kafkaSource", options, RULES);
  const { address, topic, bootstrapBrokers } = parseUrl(String(url));
  const { tls, sasl } = options;
  // Hosted brokers tell their clusters apart by the name that TLS sends, which may not be an address.
  const hasNames = bootstrapBrokers.every(({ host }) => !isIP(host));
  const badRows = new BadRowsLog(options.badRows);
  return {
    name: topic,
    saveBadRows: (rows) => badRows.add(rows),
    async connect({ signal, onNotice }) {
      const [{ checkTokenAnswer, loadClient }, { KafkaConnection }] = await Promise.all([
        import("./client.ts"),
        import("./connection.ts"),
      ]);
      const kafka = await loadClient();
      const consumer = new kafka.Consumer({
        clientId: "triecube",
        // The client wants one, but it is never joined.
        groupId: "triecube",
        bootstrapBrokers,
        // The connection tries again by itself, and knows when to give up.
        retries: 0,
        ...(tls && {
          tls: tls === true ? {} : (tls as ConnectionOptions),
          tlsServerName: (tls !== true && tls.servername) || hasNames,
        }),
        ...(sasl && {
          sasl: sasl.mechanism === "OAUTHBEARER" ? { authBytesValidator: checkTokenAnswer, ...sasl } : sasl,
        }),
      });
      const connection = new KafkaConnection(kafka, consumer, { address, topic, signal, onNotice });
      await connection.refresh().catch((error) => connection.close().then(() => Promise.reject(error)));
      return connection;
    },
  };
}
