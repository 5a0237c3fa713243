// Finds the keys that sign S3 requests: in options, in the environment, or through the AWS SDK's profiles and roles.
import { TriecubeError } from "../errors.ts";

/** Keys for S3. What is left out comes from the environment variable named with it. */
export interface S3Keys {
  /** `AWS_ACCESS_KEY_ID`. With no key, profile or role, requests are anonymous. */
  accessKeyId?: string;
  /** `AWS_SECRET_ACCESS_KEY`. */
  secretAccessKey?: string;
  /** `AWS_SESSION_TOKEN`. */
  sessionToken?: string;
}

export type Credentials = { accessKeyId: string; secretAccessKey: string; sessionToken?: string };

/** Gives the keys for one request or, if there are none, advice on how to supply some. */
export type CredentialSource = () => Promise<Credentials | string>;

const SDK_PACKAGE = "@aws-sdk/credential-provider-node";
const SET_KEYS = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or pass the keys as options.";

export const environmentVariable = (name: string): string | undefined => globalThis.process?.env[name] || undefined;

async function askSdk(): Promise<CredentialSource> {
  // The name is no literal, so that bundlers leave this optional package alone.
  const sdk = await import(/* @vite-ignore */ /* webpackIgnore: true */ SDK_PACKAGE).catch(() => undefined);
  if (!sdk) return async () => `${SET_KEYS} To use an AWS profile or role, install ${SDK_PACKAGE}.`;
  const provide: () => Promise<Credentials> = sdk.defaultProvider();
  const explain = (error: Error): string => `${SET_KEYS} No AWS profile or role gave keys: ${error.message}`;
  // The search for a role is slow where there is none, so a first failure is final.
  const first = await provide().catch(explain);
  return typeof first === "string" ? async () => first : () => provide().catch(explain);
}

/** By the AWS variables that they were made under, so that all of a thread's clients share one session of a role. */
const sdkSources = new Map<string, Promise<CredentialSource>>();

async function fromSdk(): Promise<Credentials | string> {
  if (!globalThis.process?.versions?.node) return SET_KEYS;
  const settings = JSON.stringify(Object.entries(process.env).filter(([name]) => name.startsWith("AWS_")));
  const source = sdkSources.get(settings) ?? askSdk();
  sdkSources.set(settings, source);
  return (await source)();
}

export function credentialSource(options: S3Keys): CredentialSource {
  // Keys are taken as a set, so that a token from the environment never joins a key from the options.
  const { accessKeyId, secretAccessKey, sessionToken }: S3Keys =
    options.accessKeyId || options.secretAccessKey
      ? options
      : {
          accessKeyId: environmentVariable("AWS_ACCESS_KEY_ID"),
          secretAccessKey: environmentVariable("AWS_SECRET_ACCESS_KEY"),
          sessionToken: environmentVariable("AWS_SESSION_TOKEN"),
        };
  if (accessKeyId && secretAccessKey) return async () => ({ accessKeyId, secretAccessKey, sessionToken });
  if (!accessKeyId && !secretAccessKey) return fromSdk;
  throw new TriecubeError("INVALID_ARGUMENT", "S3 needs both an access key id and its secret access key. Give both.");
}
