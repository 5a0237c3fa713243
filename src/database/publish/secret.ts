// A dictionary's ids follow the order of its values, so a published copy gets other numbers. The secret that decides
// them stays in the source store, and keeps them the same from one publication to the next.
import { buildModule } from "../../kernel/generated/build.ts";
import { SECRET_PATH, toHex } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";

const ROUNDS = 16;
const LEAST_SIDE = 16;
const MOST_SIDE = 2 ** 16;
/** New numbers leave room for the ids to grow by about a quarter. Only then must every segment be written again. */
const SIDE_GROWTH = 1.125;

export type Renumber = (ids: Uint32Array) => Uint32Array;

/** The square root of how many numbers are shuffled for ids below `universe`. */
export function shuffleSide(universe: number): number {
  let side = LEAST_SIDE;
  while (side * side < universe) side = Math.min(Math.ceil(side * SIDE_GROWTH), MOST_SIDE);
  return side;
}

export class Secret {
  readonly #key: CryptoKey;

  private constructor(key: CryptoKey) {
    this.#key = key;
  }

  /** The store's secret, which the first publication makes. A store that cannot be written gets a new one each time. */
  static async of(store: Store): Promise<Secret> {
    const fresh = crypto.getRandomValues(new Uint8Array(32));
    let stored = await store.read(SECRET_PATH);
    stored ??= await store.create(SECRET_PATH, [fresh]).then(
      () => store.read(SECRET_PATH),
      () => undefined,
    );
    const bytes = stored?.length === fresh.length ? new Uint8Array(stored) : fresh;
    return new Secret(await crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]));
  }

  #sign(subject: unknown): Promise<ArrayBuffer> {
    return crypto.subtle.sign("HMAC", this.#key, new TextEncoder().encode(JSON.stringify(subject)));
  }

  /** A name for `subject` that tells nothing about it. */
  async digest(subject: unknown): Promise<string> {
    return toHex(new Uint8Array(await this.#sign(["digest", subject]), 0, 12));
  }

  async renumbering(dictionary: string, side: number): Promise<Renumber> {
    const seed = await this.#sign(["renumbering", dictionary, side]);
    const key = await crypto.subtle.importKey("raw", seed, "AES-CTR", false, ["encrypt"]);
    const stream = { name: "AES-CTR", counter: new Uint8Array(16), length: 64 };
    const tables = new Uint8Array(await crypto.subtle.encrypt(stream, key, new Uint8Array(4 * ROUNDS * side)));
    return (ids) => {
      const kernel = buildModule.recent;
      return kernel.scoped((scope) => {
        const numbers = scope.put(ids);
        kernel.exports.shuffleIds(numbers, ids.length, side, scope.put(tables), ROUNDS);
        return kernel.u32(numbers, ids.length).slice();
      });
    };
  }
}
