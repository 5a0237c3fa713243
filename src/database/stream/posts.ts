// Adds posted rows to cubes. The posts that arrive during one commit share the next.
import * as v from "valibot";
import { TriecubeError } from "../../errors.ts";
import type { InputFile } from "../../input/index.ts";
import { readOnlyError } from "../../store/file-errors.ts";
import { requireOptions } from "../../values/options.ts";
import {
  type CubeChoice,
  type CubeState,
  type DatabaseContext,
  type PostKey,
  requireCube,
} from "../state/cube-state.ts";
import { Appender } from "./commit/appender.ts";
import { Compactor } from "./commit/compactor.ts";
import { closeBatches, readApart } from "./commit/isolate.ts";
import { digestOf, findKey, withKeys } from "./post-keys.ts";
import { fileOfParts } from "./records/records.ts";

/** How to post. */
export interface PostOptions extends CubeChoice {
  /** By default it is told from the bytes. CSV starts with a header. */
  format?: "jsonl" | "csv";
  /** A later post to the cube with the same key adds nothing. Keys are kept for a day, or the latest million of them. */
  key?: string;
}

/** What a post did. */
export interface PostReport {
  cube: string;
  /** How many rows it had, those that the model's key dropped included. For a duplicate, how many the first post had. */
  rows: number;
  /** A version of the store that has them. */
  version: number;
  /** Whether an earlier post had the same key, so that this one added nothing. */
  duplicate: boolean;
}

interface Post {
  cube: string;
  file: InputFile;
  digest: string | undefined;
  resolve(report: PostReport): void;
  reject(error: unknown): void;
}

/** The most bytes that posts bring to one commit, unless one has more by itself. */
const GROUP_BYTES = 2 ** 25;
/** How often a group is read again because other writers changed the model or took some of its keys. */
const MOST_READS = 20;

const RULES = {
  cube: v.optional(v.string("a cube's name")),
  format: v.optional(v.picklist(["jsonl", "csv"], '"jsonl" or "csv"')),
  key: v.optional(v.custom((key) => typeof key === "string" && key !== "", "some text")),
};

export class Posts {
  readonly #context: DatabaseContext;
  readonly #compactor: Compactor;
  #waiting: Post[] = [];
  #working: Promise<void> | undefined;

  constructor(context: DatabaseContext) {
    this.#context = context;
    this.#compactor = new Compactor(context, () => {});
  }

  /** Resolves after the commit. If any of the rows is bad, none is added. */
  async add(body: Uint8Array | string, options: PostOptions): Promise<PostReport> {
    requireOptions("post", options, RULES);
    const bytes = typeof body === "string" ? new TextEncoder().encode(body) : body;
    if (!(bytes instanceof Uint8Array)) {
      throw new TriecubeError("INVALID_ARGUMENT", "post takes JSON Lines or CSV, as a string or a Uint8Array.");
    }
    const { snapshots } = this.#context;
    if (snapshots.store.readOnly) throw readOnlyError(snapshots.store.location);
    const digest = options.key === undefined ? undefined : await digestOf(options.key);
    const cube = requireCube(await snapshots.newest(), options.cube).schema.name;
    // A client may well label one array of objects as JSON Lines, and it is no less clear.
    const format =
      options.format === "jsonl" && /^\s*\[/.test(String.fromCharCode(...bytes.subarray(0, 64)))
        ? undefined
        : options.format;
    return new Promise((resolve, reject) => {
      this.#waiting.push({ cube, file: fileOfParts("the post", [bytes], format), digest, resolve, reject });
      this.#working ??= this.#work();
    });
  }

  /** Waits for the posts that are under way, and for the merges that follow them. */
  async finish(): Promise<void> {
    await this.#working;
    await this.#compactor.finish();
  }

  async #work(): Promise<void> {
    while (this.#waiting.length > 0) {
      await this.#compactor.keepUp();
      const group = this.#nextGroup();
      await this.#commit(group).catch((error) => {
        for (const post of group) post.reject(error);
      });
    }
    this.#working = undefined;
  }

  /** The oldest post and the others for its cube. Of two with one key, the second waits to learn of the first. */
  #nextGroup(): Post[] {
    const [{ cube }] = this.#waiting;
    const [group, digests] = [[] as Post[], new Set<string | undefined>()];
    let bytes = 0;
    this.#waiting = this.#waiting.filter((post) => {
      if (post.cube !== cube || bytes >= GROUP_BYTES || (post.digest && digests.has(post.digest))) return true;
      group.push(post);
      digests.add(post.digest);
      bytes += post.file.size;
      return false;
    });
    return group;
  }

  async #commit(group: Post[]): Promise<void> {
    const { snapshots } = this.#context;
    const { store } = snapshots;
    const [{ cube }] = group;
    const appender = new Appender(this.#context, {}, cube);
    const earlierOf = ({ digest }: Post, state: CubeState | undefined) =>
      digest && findKey(store, state?.postKeys, digest);
    for (let reads = 0, posts = group; reads < MOST_READS; reads++) {
      const { batches, faults } = await snapshots.read(async (snapshot) => {
        const state = appender.cubeIn(snapshot) ?? requireCube(snapshot, cube);
        const fresh: Post[] = [];
        for (const post of posts) {
          const earlier = await earlierOf(post, state);
          if (earlier) post.resolve({ cube, rows: earlier[2], version: snapshot.version, duplicate: true });
          else fresh.push(post);
        }
        return readApart(fresh, (some) => this.#read(appender, state, some));
      });
      for (const [post, error] of faults) post.reject(error);
      const rows = new Map(
        batches.flatMap(({ units, build }) => units.map((post, i) => [post, build.coverage(i).rows] as const)),
      );
      posts = [...rows.keys()];
      if (posts.length === 0) return;
      const amend = async (state: CubeState | undefined) => {
        for (const post of posts) if (await earlierOf(post, state)) return undefined;
        const keys = [...rows].flatMap(([{ digest }, count]): PostKey[] =>
          digest ? [[digest, Date.now(), count]] : [],
        );
        return keys.length > 0 ? { postKeys: await withKeys(store, state?.postKeys, keys) } : {};
      };
      const outcome = await appender.commit(batches, { amend }).finally(() => closeBatches(batches));
      if (typeof outcome === "string") continue;
      for (const [post, count] of rows) post.resolve({ cube, rows: count, version: outcome.version, duplicate: false });
      this.#compactor.wake(cube, outcome.loaded);
      return;
    }
    throw new TriecubeError(
      "CONFLICT",
      "Other writers kept changing the cube, so the rows were not added. Post them again.",
    );
  }

  async #read(appender: Appender, state: CubeState, posts: Post[]) {
    const { schema } = state;
    // JSON may leave a column out. With no key for the time at all, it is more likely meant for another cube.
    const knownColumns = schema.columns.flatMap(({ name }) => (name === schema.time?.column ? [] : name));
    const files = posts.map(({ file }) => file);
    const batch = await appender.read(
      files,
      state,
      { schema, lookups: new Map(state.lookups) },
      { maxBadRows: 0, knownColumns },
    );
    const hasNoTime = (_: Post, index: number): boolean => batch.build.coverage(index).days.length === 0;
    if (posts.length === 1 || !schema.time || !posts.some(hasNoTime)) return batch;
    await batch.build.close();
    throw new TriecubeError("INVALID_INPUT", "A post that has no time is judged by itself.");
  }
}
