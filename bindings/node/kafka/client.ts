// Loads the Kafka client, which is an optional peer, and says what its errors mean.
import type * as Kafka from "@platformatic/kafka";
import { TriecubeError } from "../../../src/errors.ts";

const CLIENT_PACKAGE = "@platformatic/kafka";
const LEAST_NODE = 22;

export async function loadClient(): Promise<typeof Kafka> {
  const install = `npm install ${CLIENT_PACKAGE}@2`;
  if (Number.parseInt(process.versions.node, 10) < LEAST_NODE) {
    throw new TriecubeError(
      "RUNTIME",
      `Reading Kafka needs Node ${LEAST_NODE}.22 or later, and this is ${process.versions.node}. Install that, and then the client: ${install}`,
    );
  }
  // The name is no literal, so that bundlers leave this optional package alone.
  return import(/* @vite-ignore */ /* webpackIgnore: true */ CLIENT_PACKAGE).catch((cause) => {
    const finding = cause.code === "ERR_MODULE_NOT_FOUND" ? "is not installed" : `failed to load (${cause.message})`;
    const message = `Reading Kafka needs ${CLIENT_PACKAGE}, which ${finding}. Install it beside triecube: ${install}`;
    throw new TriecubeError("RUNTIME", message, { cause });
  });
}

interface ClientError extends Error {
  /** Kafka's name for what a broker refused. */
  apiId?: string;
  errors?: ClientError[];
}

/** A broker refuses a bearer token with a challenge that holds the reason (RFC 7628), which the client takes for success. */
export function checkTokenAnswer(answer: Buffer, done: (error: Error | null, answer?: Buffer) => void): void {
  if (answer.length === 0) done(null, answer);
  else done(Object.assign(new Error(`The token was refused: ${answer}`), { apiId: "SASL_AUTHENTICATION_FAILED" }));
}

/** The client wraps what went wrong in several layers. This gives the innermost errors. */
function causesOf(error: ClientError): ClientError[] {
  const inner = [...(error.errors ?? []), error.cause].filter((cause) => cause instanceof Error);
  return inner.length > 0 ? inner.flatMap(causesOf) : [error];
}

/** Whether a broker answered with one of these errors. */
export const isRefusal = (error: unknown, ...ids: string[]): boolean =>
  causesOf(error as ClientError).some(({ apiId }) => ids.includes(apiId ?? ""));

export const explain = (error: unknown): string =>
  [...new Set(causesOf(error as ClientError).map(({ message }) => message.trim().replace(/\.$/, "")))].join("; ");
