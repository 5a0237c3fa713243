// The inputs of one load, and what the cube's receipts say about them.
import type { Build } from "../../cube/build/build.ts";
import { stoppedError, TriecubeError } from "../../errors.ts";
import { isFile, type OpenedInput } from "../../input/index.ts";
import type { Receipt } from "../state/cube-state.ts";
import { holdsDays } from "../state/days.ts";
import { finishReading, hashWhileReading, readFingerprints, type TrackedInput, track } from "./fingerprints.ts";
import type { BuildOptions } from "./options.ts";
import { canJudge, findHolder, findStart } from "./receipts.ts";
import type { AddedFile } from "./repeats/refuse-repeats.ts";
import { zippedTwins } from "./repeats/zipped-twins.ts";

const versionOf = (input: OpenedInput): string | undefined =>
  isFile(input) && input.version !== undefined ? `${input.size} ${input.version}` : undefined;

export class TrackedInputs {
  /** The names of the inputs that are left out, since their rows are in the cube or in another input. */
  readonly skipped: string[] = [];
  /** Those of them whose rows the cube no longer holds, as a replace took them out. */
  readonly superseded: string[] = [];
  readonly #options: BuildOptions;
  #tracked: TrackedInput[];
  #ended = false;

  /** `receipts` are the cube's for an append, and none for any other load. */
  constructor(inputs: OpenedInput[], receipts: readonly Receipt[], options: BuildOptions) {
    this.#options = options;
    const byName = new Map(receipts.map((receipt) => [receipt.name, receipt]));
    this.#tracked = inputs.flatMap((input) => {
      const namesake = isFile(input) ? byName.get(input.name) : undefined;
      if (namesake?.version && namesake.version === versionOf(input) && namesake.partial !== true) {
        return this.#skip(input, namesake);
      }
      // Trying each receipt as the start of each file is quadratic, so a file that is likely held is only hashed whole.
      return track(input, namesake ? [] : receipts);
    });
  }

  get inputs(): OpenedInput[] {
    return this.#tracked.map(({ input }) => input);
  }

  #skip({ name }: OpenedInput, holder?: Receipt): [] {
    this.skipped.push(name);
    if (holder?.partial === "replaced") this.superseded.push(name);
    return [];
  }

  /** Reads the files for their fingerprints. */
  async hash(tracked = this.#tracked): Promise<void> {
    const { signal, host } = this.#options;
    await readFingerprints(tracked, host, () => this.#ended || signal?.aborted);
    if (signal?.aborted) throw stoppedError(signal);
  }

  /** Starts to hash the files that share the reads of their rows. Gives what starts on the others, and waits for all. */
  hashWhileReading(): () => Promise<unknown> {
    const tracked = this.#tracked.map(hashWhileReading);
    this.#tracked = tracked;
    const following = this.hash(tracked.filter(({ shared }) => shared));
    following.catch(() => {});
    return () => Promise.all([following, this.hash(tracked.filter(({ shared }) => !shared))]);
  }

  /** Lets the fingerprints of streams, whose rows have been read, come to their end. */
  finishReading(): Promise<void> {
    return finishReading(this.#tracked);
  }

  #holderOf({ input, fingerprint }: TrackedInput, receipts: readonly Receipt[]): Receipt | undefined {
    return fingerprint && findHolder(input.name, fingerprint, receipts, this.#options.allowRepeats);
  }

  /** Leaves out the hashed files that the cube holds, and second copies of the others. */
  async skipHeldFiles(receipts: readonly Receipt[]): Promise<void> {
    const seen = new Set<string>();
    this.#tracked = this.#tracked.flatMap((tracked) => {
      const { input, fingerprint } = tracked;
      if (!fingerprint || !isFile(input)) return tracked;
      const isCopy = seen.has(fingerprint.hash) && !this.#options.allowRepeats;
      seen.add(fingerprint.hash);
      const holder = this.#holderOf(tracked, receipts);
      return holder || isCopy ? this.#skip(input, holder) : tracked;
    });
    // Refuses a file that has grown under its old name before its rows are read.
    await this.heldShare(receipts);
  }

  async skipZippedTwins(): Promise<void> {
    const twins = new Set(await zippedTwins(this.inputs));
    this.#tracked = this.#tracked.flatMap((tracked) =>
      twins.has(tracked.input) ? this.#skip(tracked.input) : tracked,
    );
  }

  /** Leaves out every input, once the cube is known to hold them all. */
  skipAll(receipts: readonly Receipt[]): void {
    for (const tracked of this.#tracked) this.#skip(tracked.input, this.#holderOf(tracked, receipts));
  }

  /** Whether the cube holds all, some or none of the inputs. Streams count once they have been read. */
  async heldShare(receipts: readonly Receipt[]): Promise<"all" | "some" | "none"> {
    const unsure = this.#tracked.filter(
      ({ input, fingerprint }) =>
        isFile(input) && !receipts.every((receipt) => fingerprint && canJudge(fingerprint, receipt)),
    );
    for (const tracked of unsure) tracked.request = track(tracked.input, receipts).request;
    await this.hash(unsure);
    const held = this.#tracked.filter((tracked) => this.#holderOf(tracked, receipts)).length;
    return held === 0 ? "none" : held === this.#tracked.length ? "all" : "some";
  }

  /** The inputs that get receipts, by their places: files and streams of bytes that gave rows. */
  #withRows(build: Build): [place: number, receipt: Receipt][] {
    return this.#tracked.flatMap(({ input, fingerprint }, place): [number, Receipt][] => {
      const { rows, days, undated } = build.coverage(place);
      if (!fingerprint || rows === 0) return [];
      const version = versionOf(input);
      return [[place, { name: input.name, bytes: fingerprint.bytes, hash: fingerprint.hash, version, days, undated }]];
    });
  }

  async added(build: Build): Promise<AddedFile[]> {
    const samples = await build.rowSamples();
    return this.#withRows(build).map(([place, receipt]) => {
      const { input } = this.#tracked[place];
      const isPath = isFile(input) && input.location !== undefined;
      return { place, rows: build.coverage(place).rows, receipt, isPath, sample: samples[place] };
    });
  }

  /** Refuses a file that starts with another input. Only one that has all the other's days is hashed again to tell. */
  async refuseExtended(build: Build): Promise<void> {
    const withRows = this.#withRows(build);
    const receipts = withRows.map(([, receipt]) => receipt);
    const suspects = withRows.flatMap(([place, { bytes, days }]) => {
      const { input } = this.#tracked[place];
      const starts = isFile(input)
        ? receipts.filter((other) => other.bytes < bytes && holdsDays(days, other.days))
        : [];
      return starts.length > 0 ? [track(input, starts)] : [];
    });
    await this.hash(suspects);
    for (const { input, fingerprint } of suspects) {
      const start = fingerprint && findStart(fingerprint, receipts);
      if (!start) continue;
      throw new TriecubeError(
        "OVERLAP",
        `${input.name} only extends ${start.name}, whose rows would count twice. Leave out ${start.name}.`,
      );
    }
  }

  /** Stops hashing, and ends the streams. */
  close(): void {
    this.#ended = true;
    for (const { rest, shared } of this.#tracked) {
      shared?.release();
      rest?.return(undefined).catch(() => {});
    }
  }
}
