import { randomInt } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { IDLE_IN_TRANSACTION_MS, MAX_MESSAGE_BYTES } from "../limits.ts";
import { fieldsOfError, postgresError } from "./errors.ts";
import { FLUSH_BYTES, REQUESTS, type RequestContext } from "./session/requests.ts";
import type { Session } from "./session/session.ts";
import { durationText, REPORTED_NAMES, type Settings, settingMilliseconds } from "./session/settings.ts";
import type { Channel } from "./wire/channel.ts";
import type { Message } from "./wire/frames.ts";
import { writeError, writeParameterStatus, writeReady } from "./wire/messages.ts";

const MESSAGES = { query: "Q", sync: "S", flush: "H", terminate: "X" };
/** What is left of a COPY that was refused. */
const COPY_MESSAGES = "dcf";

/** Messages that have all come already would otherwise keep the event loop from other clients. */
const MESSAGES_A_TURN = 256;

const shuttingDown = (): Error => postgresError("admin_shutdown", "The server is shutting down.");

/** Answers the messages of a client that has logged in, in order. */
export class Connection {
  /** A cancel request must know it. */
  readonly key = randomInt(2 ** 31);
  readonly #channel: Channel;
  readonly #session: Session;
  readonly #idleTimeout: number;
  readonly #context: RequestContext;
  #running: AbortController | undefined;
  #reported: Settings | undefined;
  /** Whether it has answered all that was asked. */
  #isReady = false;
  /** After an error in the extended protocol, messages are passed over until a Sync. */
  #awaitsSync = false;
  #isRetiring = false;

  constructor(channel: Channel, session: Session, idleTimeout: number) {
    this.#channel = channel;
    this.#session = session;
    this.#idleTimeout = idleTimeout;
    this.#context = { channel, session, timed: (work) => this.#timed(work) };
    channel.closed.addEventListener("abort", () => this.#running?.abort());
  }

  /** Ends when the client says so. It throws when the connection is lost or must be closed. */
  async run(): Promise<void> {
    const { out } = this.#channel;
    out.message("K", () => out.int32(this.#session.identity.pid).int32(this.key));
    try {
      await this.#becomeReady();
      for (let count = 1; ; count++) {
        if (count % MESSAGES_A_TURN === 0) await setImmediate();
        const message = await this.#waitForClient(this.#channel.read(true, MAX_MESSAGE_BYTES));
        if (message.type === MESSAGES.terminate) return;
        this.#isReady = false;
        await this.#answer(message);
      }
    } finally {
      this.#session.closePortals();
    }
  }

  cancel(): void {
    this.#running?.abort(postgresError("query_canceled", "canceling statement due to user request"));
  }

  /** Closes the connection as soon as it has answered what it is working on. */
  retire(): void {
    this.#isRetiring = true;
    if (this.#isReady) this.#channel.close(shuttingDown());
  }

  async #answer({ type, payload }: Message): Promise<void> {
    if (type === MESSAGES.sync) return this.#becomeReady();
    if (this.#awaitsSync || COPY_MESSAGES.includes(type)) return;
    if (type === MESSAGES.flush) return this.#flush();
    const request = REQUESTS.get(type);
    if (!request) throw postgresError("protocol_violation", `There is no message of type ${JSON.stringify(type)}.`);
    try {
      await request(this.#context, payload);
    } catch (error) {
      this.#fail(error);
    }
    if (type === MESSAGES.query) await this.#becomeReady();
    else if (this.#awaitsSync || this.#channel.out.length >= FLUSH_BYTES) await this.#flush();
  }

  #fail(error: unknown): void {
    const { transaction } = this.#session;
    writeError(this.#channel.out, "ERROR", fieldsOfError(error));
    if (transaction.status === "I") this.#session.endTransaction(false);
    else transaction.status = "E";
    this.#awaitsSync = true;
  }

  async #becomeReady(): Promise<void> {
    const { out } = this.#channel;
    const { transaction } = this.#session;
    if (transaction.status === "I") this.#session.endTransaction(true);
    const { settings } = transaction;
    for (const name of settings === this.#reported ? [] : REPORTED_NAMES) {
      if (settings.get(name) !== this.#reported?.get(name))
        writeParameterStatus(out, name, settings.get(name) as string);
    }
    this.#reported = settings;
    this.#awaitsSync = false;
    writeReady(out, transaction.status);
    await this.#flush();
    this.#isReady = true;
    if (this.#isRetiring) throw shuttingDown();
  }

  #flush(): Promise<void> {
    return this.#waitForClient(this.#channel.flush());
  }

  /** Closes the connection if the client keeps it waiting too long. */
  async #waitForClient<Result>(waiting: Promise<Result>): Promise<Result> {
    const isInTransaction = this.#session.transaction.status !== "I";
    const limit = isInTransaction ? Math.min(this.#idleTimeout || Infinity, IDLE_IN_TRANSACTION_MS) : this.#idleTimeout;
    if (limit === 0) return waiting;
    const timer = setTimeout(() => {
      const condition = isInTransaction ? "idle_in_transaction_session_timeout" : "idle_session_timeout";
      this.#channel.close(
        postgresError(condition, `The connection was idle for ${durationText(limit)}. Connect again.`),
      );
    }, limit);
    return waiting.finally(() => clearTimeout(timer));
  }

  async #timed<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    this.#channel.closed.throwIfAborted();
    const running = new AbortController();
    const timeout = this.#session.transaction.setting("statement_timeout") as string;
    const message = `canceling statement due to statement timeout (${timeout}). SET statement_timeout gives it longer.`;
    const stop = (): void => running.abort(postgresError("query_canceled", message));
    const timer = timeout === "0" ? undefined : setTimeout(stop, settingMilliseconds(timeout));
    this.#running = running;
    try {
      return await work(running.signal);
    } catch (error) {
      throw running.signal.reason ?? error;
    } finally {
      clearTimeout(timer);
      this.#running = undefined;
    }
  }
}
