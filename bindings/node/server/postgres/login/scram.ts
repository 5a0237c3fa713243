// SCRAM-SHA-256 (RFC 5802 and 7677): each side proves that it knows the password, which never crosses the wire.
import { createHash, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";
import { isSameSecret } from "../../secret.ts";
import { postgresError } from "../errors.ts";

export const MECHANISM = "SCRAM-SHA-256";
/** PostgreSQL's own number. Clients pay for it at every login. */
const ITERATIONS = 4096;
const KEY_BYTES = 32;
const CLIENT_FIRST = /^([ny],,)(n=[^,]*,r=([\x21-\x2b\x2d-\x7e]+)(?:,.*)?)$/s;
const CLIENT_FINAL = /^(c=([^,]*),r=([^,]*)(?:,.*)?),p=([^,]*)$/s;

const hmac = (key: Buffer, text: string): Buffer => createHmac("sha256", key).update(text).digest();
const hash = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

function match(pattern: RegExp, message: string): string[] {
  const parts = pattern.exec(message);
  if (!parts) throw postgresError("protocol_violation", "The SCRAM message is malformed.");
  return parts.slice(1);
}

/** One login, after the client's first message. */
export interface ScramExchange {
  challenge: string;
  /** Checks the client's proof, and gives the server's. */
  finish(clientFinal: string): string;
}

export class ScramVerifier {
  readonly #salt = randomBytes(16);
  readonly #storedKey: string;
  readonly #serverKey: Buffer;

  constructor(password: string) {
    // Clients normalise a password so before they hash it.
    const salted = pbkdf2Sync(password.normalize("NFKC"), this.#salt, ITERATIONS, KEY_BYTES, "sha256");
    this.#storedKey = hash(hmac(salted, "Client Key"));
    this.#serverKey = hmac(salted, "Server Key");
  }

  begin(clientFirst: string): ScramExchange {
    const [header, firstBare, clientNonce] = match(CLIENT_FIRST, clientFirst);
    const nonce = clientNonce + randomBytes(18).toString("base64");
    const challenge = `r=${nonce},s=${this.#salt.toString("base64")},i=${ITERATIONS}`;
    const finish = (clientFinal: string): string => {
      const [finalBare, binding, echoedNonce, proof] = match(CLIENT_FINAL, clientFinal);
      const transcript = `${firstBare},${challenge},${finalBare}`;
      const signature = hmac(Buffer.from(this.#storedKey, "hex"), transcript);
      const clientKey = Buffer.from(proof, "base64").map((byte, i) => byte ^ signature[i]);
      if (binding !== btoa(header) || echoedNonce !== nonce || !isSameSecret(hash(clientKey), this.#storedKey)) {
        // Drivers and BI tools know a wrong password by these words.
        throw postgresError("invalid_password", "password authentication failed. Give the server's password.");
      }
      return `v=${hmac(this.#serverKey, transcript).toString("base64")}`;
    };
    return { challenge, finish };
  }
}
