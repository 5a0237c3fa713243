// From a new socket to a client that has proved its password, or to a request to cancel a query.
import type { SecureContext } from "node:tls";
import { MAX_LOGIN_BYTES } from "../../limits.ts";
import { postgresError } from "../errors.ts";
import type { Channel } from "../wire/channel.ts";
import { decodeText, type Payload } from "../wire/payload.ts";
import { MECHANISM, type ScramVerifier } from "./scram.ts";

const REQUEST_CODES = { cancel: 80877102, tls: 80877103, gssEncryption: 80877104 };
const PROTOCOL_3_0 = 3 << 16;
const AUTHENTICATION = { ok: 0, sasl: 10, saslContinue: 11, saslFinal: 12 };
const EXTENSION_PREFIX = "_pq_.";

export interface LoginRules {
  verifier: ScramVerifier;
  /** If it is given, every login must use it. */
  tls: SecureContext | undefined;
}

/** `parameters` holds the user, the database and any settings. */
export type Opening = { parameters: Map<string, string> } | { cancel: { pid: number; key: number } };

/** The first message after any requests for encryption, each of which may come once. */
async function readStartup(channel: Channel, tls: SecureContext | undefined): Promise<[code: number, Payload]> {
  const mayCome = new Set([REQUEST_CODES.tls, REQUEST_CODES.gssEncryption]);
  for (;;) {
    const { payload } = await channel.read(false, MAX_LOGIN_BYTES);
    const code = payload.uint32();
    if (!mayCome.delete(code)) return [code, payload];
    if (code === REQUEST_CODES.tls && tls) channel.startTls(tls);
    else channel.out.letter("N");
    await channel.flush();
  }
}

/** Tells a client that asks for a later version, or for extensions, that it gets 3.0 and none. */
function negotiate({ out }: Channel, version: number, parameters: Map<string, string>): void {
  const extensions = [...parameters.keys()].filter((name) => name.startsWith(EXTENSION_PREFIX));
  if (version === PROTOCOL_3_0 && extensions.length === 0) return;
  out.message("v", () => {
    out.int32(PROTOCOL_3_0).int32(extensions.length);
    for (const name of extensions) out.string(name);
  });
  for (const name of extensions) parameters.delete(name);
}

async function authenticate(channel: Channel, verifier: ScramVerifier): Promise<void> {
  const { out } = channel;
  const send = (step: number, text: string): unknown => out.message("R", () => out.int32(step).text(text));
  const ask = async (step: number, text: string): Promise<Payload> => {
    send(step, text);
    await channel.flush();
    const { type, payload } = await channel.read(true, MAX_LOGIN_BYTES);
    if (type !== "p") throw postgresError("protocol_violation", `Log in first, with ${MECHANISM}.`);
    return payload;
  };
  const first = await ask(AUTHENTICATION.sasl, `${MECHANISM}\0\0`);
  if (first.string() !== MECHANISM) throw postgresError("protocol_violation", `Log in with ${MECHANISM}.`);
  const { challenge, finish } = verifier.begin(decodeText(first.value() ?? new Uint8Array()));
  const final = await ask(AUTHENTICATION.saslContinue, challenge);
  send(AUTHENTICATION.saslFinal, finish(decodeText(final.rest())));
  send(AUTHENTICATION.ok, "");
}

export async function logIn(channel: Channel, { verifier, tls }: LoginRules): Promise<Opening> {
  const [code, payload] = await readStartup(channel, tls);
  if (code === REQUEST_CODES.cancel) return { cancel: { pid: payload.int32(), key: payload.int32() } };
  if (code >>> 16 !== PROTOCOL_3_0 >>> 16) {
    throw postgresError("feature_not_supported", "This port speaks version 3 of PostgreSQL's protocol.");
  }
  if (tls && !channel.isSecure) {
    throw postgresError("invalid_authorization_specification", "This server needs TLS. Connect with sslmode=require.");
  }
  const parameters = new Map<string, string>();
  for (let name = payload.string(); name !== ""; name = payload.string()) parameters.set(name, payload.string());
  if (!parameters.get("user"))
    throw postgresError("invalid_authorization_specification", "Give a user name. Any will do.");
  negotiate(channel, code, parameters);
  await authenticate(channel, verifier);
  return { parameters };
}
