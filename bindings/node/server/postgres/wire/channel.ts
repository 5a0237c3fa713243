import type { Socket } from "node:net";
import { type SecureContext, TLSSocket } from "node:tls";
import { fieldsOfError, postgresError } from "../errors.ts";
import { FrameReader, type Message } from "./frames.ts";
import { writeError } from "./messages.ts";
import { MessageWriter } from "./writer.ts";

/** Reading goes on during a query, to notice a client that leaves, until this many bytes wait. */
const READ_AHEAD = 1 << 20;
/** How long a client may take to accept our last words. */
const CLOSING_MS = 2000;

/** A client's socket, as messages. Both directions wait when the other side is slower. */
export class Channel {
  /** What `flush` will send. */
  readonly out = new MessageWriter();
  isSecure = false;
  readonly #frames = new FrameReader();
  readonly #closed = new AbortController();
  #socket: Socket;
  #wake: (() => void) | undefined;

  constructor(socket: Socket) {
    this.#socket = socket;
    this.#watch(socket);
  }

  /** Aborts when either side ends the connection. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** The next message. It throws once the connection has ended. */
  async read(isTyped: boolean, limit: number): Promise<Message> {
    for (;;) {
      this.closed.throwIfAborted();
      const message = this.#frames.take(isTyped, limit);
      if (message) return message;
      this.#socket.resume();
      await this.#event();
    }
  }

  /** Sends what was written, and waits while the client is behind. */
  async flush(signal?: AbortSignal): Promise<void> {
    this.closed.throwIfAborted();
    if (this.out.length > 0) this.#socket.write(this.out.take());
    if (!this.#socket.writableNeedDrain) return;
    signal?.addEventListener("abort", this.#notify);
    while (this.#socket.writableNeedDrain && !this.closed.aborted && !signal?.aborted) await this.#event();
    signal?.removeEventListener("abort", this.#notify);
    this.closed.throwIfAborted();
    signal?.throwIfAborted();
  }

  /** Agrees to TLS, and goes on inside it. */
  startTls(secureContext: SecureContext): void {
    // Anyone on the path could have sent bytes that came early.
    if (this.#frames.buffered > 0) throw postgresError("protocol_violation", "Data came before the TLS handshake.");
    this.#socket.off("data", this.#receive).write("S");
    this.#socket = new TLSSocket(this.#socket, { isServer: true, secureContext, ALPNProtocols: ["postgresql"] });
    this.#watch(this.#socket);
    this.isSecure = true;
  }

  /** Ends the connection, after telling the client of the error that is the reason. */
  close(error?: unknown): void {
    if (this.closed.aborted) return;
    if (error !== undefined) writeError(this.out, "FATAL", fieldsOfError(error));
    const socket = this.#socket;
    const timer = setTimeout(() => socket.destroy(), CLOSING_MS);
    socket.once("close", () => clearTimeout(timer));
    socket.off("data", this.#receive).resume().end(this.out.take());
    this.#end();
  }

  #watch(socket: Socket): void {
    socket.on("data", this.#receive).on("drain", this.#notify).on("close", this.#end).on("error", this.#end);
  }

  #event(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  readonly #notify = (): void => this.#wake?.();

  readonly #receive = (chunk: Buffer): void => {
    this.#frames.push(chunk);
    if (this.#frames.buffered > READ_AHEAD) this.#socket.pause();
    this.#notify();
  };

  readonly #end = (): void => {
    this.#closed.abort();
    this.#notify();
  };
}
