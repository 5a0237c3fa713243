// Decides which trouble with a cluster is waited out, and which ends the stream.
import { setTimeout } from "node:timers/promises";
import { stoppedError, TriecubeError } from "../../../src/errors.ts";
import { explain, isRefusal } from "./client.ts";

const RETRY_MS = 500;
/** Trouble at the start that lasts this long is taken for a wrong address or setting. */
const FIRST_PATIENCE_MS = 5000;
/** A broker that is starting may not know its topics yet. After this long, the topic is taken to be deleted. */
const UNKNOWN_TOPIC_MS = 30_000;
/** Shorter trouble, such as a change of leader, is not worth a notice. */
const NOTICE_AFTER_MS = 1000;

const DENIALS = [
  "SASL_AUTHENTICATION_FAILED",
  "UNSUPPORTED_SASL_MECHANISM",
  "ILLEGAL_SASL_STATE",
  "TOPIC_AUTHORIZATION_FAILED",
];
const UNKNOWN_TOPIC = ["UNKNOWN_TOPIC_OR_PARTITION", "INVALID_TOPIC_EXCEPTION"];

export interface TopicSetting {
  /** The brokers, for messages. */
  address: string;
  topic: string;
  signal?: AbortSignal;
  onNotice?: (message: string) => void;
}

/** The trouble of one kind of request: those to one leader, or those about the topic. */
export class Retries {
  readonly #setting: TopicSetting;
  #hasConnected: boolean;
  #since: number | undefined;
  #unknownSince: number | undefined;
  #isNoted = false;

  constructor(setting: TopicSetting, hasConnected: boolean) {
    this.#setting = setting;
    this.#hasConnected = hasConnected;
  }

  /** Pauses before the next try, or throws if that would be in vain. */
  async failed(cause: unknown, signal?: AbortSignal): Promise<void> {
    const { address, topic, onNotice } = this.#setting;
    if (signal?.aborted) throw stoppedError(signal);
    const now = performance.now();
    const isUnknown = isRefusal(cause, ...UNKNOWN_TOPIC) || /^Unknown topic/.test(explain(cause));
    this.#since ??= now;
    this.#unknownSince = isUnknown ? (this.#unknownSince ?? now) : undefined;
    const failure = `Cannot read topic ${JSON.stringify(topic)} from ${address}: ${explain(cause)}.`;
    const giveUp = (advice: string): TriecubeError => new TriecubeError("IO", `${failure} ${advice}`, { cause });
    if (isRefusal(cause, ...DENIALS))
      throw giveUp("Check --sasl, the user name and password or the token, and that the user may read the topic.");
    if (now - (this.#unknownSince ?? now) > (this.#hasConnected ? UNKNOWN_TOPIC_MS : NOTICE_AFTER_MS)) {
      throw new TriecubeError(
        "NOT_FOUND",
        `${address} has no topic ${JSON.stringify(topic)}. Check its name, or create it.`,
        { cause },
      );
    }
    if (!this.#hasConnected && now - this.#since > FIRST_PATIENCE_MS) {
      throw giveUp(
        "Check the address, and whether the broker wants --tls, --tls-ca, --tls-cert with --tls-key, or --sasl.",
      );
    }
    if (this.#hasConnected && !this.#isNoted && now - this.#since > NOTICE_AFTER_MS) {
      this.#isNoted = true;
      onNotice?.(`${failure} Trying again until it answers.`);
    }
    await setTimeout(RETRY_MS, undefined, { signal }).catch(() => Promise.reject(stoppedError(signal)));
  }

  succeeded(): void {
    if (this.#isNoted) this.#setting.onNotice?.(`${this.#setting.address} answers again.`);
    [this.#hasConnected, this.#isNoted, this.#since, this.#unknownSince] = [true, false, undefined, undefined];
  }
}
