// Calls between two threads, in both directions, over one port.
import { stoppedError, TriecubeError } from "../../src/errors.ts";
import { type Outcome, outcomeOf, unwrapOutcome } from "./outcome.ts";

/** A `MessagePort`, a `Worker` or a worker's `parentPort`. */
export interface Port {
  postMessage(message: unknown, transfer?: ArrayBuffer[]): void;
  // biome-ignore lint/suspicious/noExplicitAny: each event has a value of its own type
  on(event: string, listener: (value: any) => void): unknown;
}

/** Each method takes one argument that can be cloned, and a signal that aborts with the caller's or with the port. */
export type Methods = Record<string, (argument: never, signal: AbortSignal) => unknown>;

export interface CallOptions {
  signal?: AbortSignal;
}

type Message =
  { call: number; method: string; argument: unknown } | { abort: number } | { reply: number; outcome: Outcome };

const transfers = new WeakMap<object, ArrayBuffer[]>();

/** Marks an argument or a result whose `buffers` move to the other thread, in place of being copied. */
export function transferring<Value extends object>(value: Value, buffers: ArrayBuffer[]): Value {
  transfers.set(value, buffers);
  return value;
}

/** One end of a port. It answers calls with its own `methods`, and calls the other end's, which are `Remote`. */
export class Rpc<Remote extends Methods = Methods> {
  readonly #port: Port;
  readonly #methods: Methods;
  readonly #waiting = new Map<number, { resolve(outcome: Outcome): void; reject(error: Error): void }>();
  readonly #running = new Map<number, { stop: AbortController; done: Promise<unknown> }>();
  #calls = 0;
  #ended: Error | undefined;

  constructor(port: Port, methods: Methods = {}) {
    this.#port = port;
    this.#methods = methods;
    port.on("message", (message: Message) => this.#receive(message));
    port.on("error", (cause: Error) => this.#end(`A worker thread failed: ${cause.message}.`, cause));
    for (const event of ["exit", "close"]) port.on(event, () => this.#end("A worker thread ended unexpectedly."));
  }

  /** Whether the other end is gone. */
  get ended(): boolean {
    return this.#ended !== undefined;
  }

  /** An abort is passed on, and the call ends when the method does. */
  async call<Name extends keyof Remote & string>(
    method: Name,
    argument: Parameters<Remote[Name]>[0],
    { signal }: CallOptions = {},
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    if (this.#ended) throw this.#ended;
    if (signal?.aborted) throw stoppedError(signal);
    const id = this.#calls++;
    const abort = (): void => this.#send({ abort: id });
    signal?.addEventListener("abort", abort);
    try {
      const outcome = await new Promise<Outcome>((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#send({ call: id, method, argument }, argument);
      });
      return unwrapOutcome(outcome) as Awaited<ReturnType<Remote[Name]>>;
    } finally {
      this.#waiting.delete(id);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** Resolves once the calls that this end is answering have ended. */
  async idle(): Promise<void> {
    await Promise.all(Array.from(this.#running.values(), ({ done }) => done));
  }

  #send(message: Message, payload?: unknown): void {
    if (!this.#ended) this.#port.postMessage(message, transfers.get(payload as object) ?? []);
  }

  #receive(message: Message): void {
    if ("reply" in message) this.#waiting.get(message.reply)?.resolve(message.outcome);
    else if ("abort" in message) this.#running.get(message.abort)?.stop.abort();
    else {
      const stop = new AbortController();
      const work = async (): Promise<unknown> => this.#methods[message.method](message.argument as never, stop.signal);
      this.#running.set(message.call, { stop, done: this.#answer(message.call, work) });
    }
  }

  async #answer(reply: number, work: () => Promise<unknown>): Promise<void> {
    const outcome = await outcomeOf(work);
    this.#running.delete(reply);
    try {
      this.#send({ reply, outcome }, "result" in outcome ? outcome.result : undefined);
    } catch (uncloneable) {
      this.#send({ reply, outcome: await outcomeOf(() => Promise.reject(uncloneable)) });
    }
  }

  #end(message: string, cause?: Error): void {
    this.#ended ??= new TriecubeError("RUNTIME", `${message} Try again, or use 1 worker.`, { cause });
    for (const { reject } of this.#waiting.values()) reject(this.#ended);
    for (const { stop } of this.#running.values()) stop.abort();
  }
}
