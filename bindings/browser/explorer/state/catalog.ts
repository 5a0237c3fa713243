// The cubes that there are. The page keeps looking, since other tabs and programs load rows too.
import { computed, type Signal, signal } from "@preact/signals";
import { foldName } from "../../../../src/values/names.ts";
import { backend } from "../backend/backend.ts";
import { cubesIn, type DamagedCube, type ExploredCube, SERVED } from "../backend/protocol.ts";
import { asksServer, password } from "../backend/server.ts";
import { inWorker } from "../backend/workers.ts";
import { messageOf } from "./jobs.ts";
import { isWaiting } from "./use-job.ts";

const LOOK_EVERY_MS = 5000;

export type Entry = ExploredCube | DamagedCube;

/** The cubes of one origin. After a failure they are those last seen. */
class Listing {
  readonly state: Signal<{ entries: Entry[]; isLoading?: boolean; problem?: string }>;
  readonly #list: () => Promise<Entry[]>;
  #latest: Promise<void> = Promise.resolve();
  #waiting = 0;

  constructor(list: () => Promise<Entry[]>) {
    this.#list = list;
    this.state = signal({ entries: [], isLoading: true });
  }

  get isIdle(): boolean {
    return this.#waiting === 0;
  }

  /** Looks after any earlier look has ended, so that an older list never follows a newer. */
  refresh(): Promise<void> {
    this.#waiting++;
    this.#latest = this.#latest.then(async () => {
      const next = await this.#list().then(
        (entries) => ({ entries }),
        (error) => ({ entries: this.state.value.entries, problem: messageOf(error) }),
      );
      if (JSON.stringify(next) !== JSON.stringify(this.state.value)) this.state.value = next;
      this.#waiting--;
    });
    return this.#latest;
  }

  /** As `refresh`, but shows that it is loading. */
  reload(): Promise<void> {
    this.state.value = { entries: this.state.value.entries, isLoading: true };
    return this.refresh();
  }
}

export const servedCubes = new Listing(async () => {
  const info = asksServer && password.value === null ? undefined : await backend.servedInfo();
  return info ? cubesIn(SERVED, info) : [];
});

export const browserCubes = new Listing(async () =>
  asksServer ? [] : inWorker("figures", (engine) => engine.browserCubes()),
);

export const entries = computed(() => [...servedCubes.state.value.entries, ...browserCubes.state.value.entries]);

export const isDamaged = (entry: Entry): entry is DamagedCube => "cause" in entry;
export const isServed = (entry: Entry): boolean => !isDamaged(entry) && entry.store === SERVED;

/** How the address names a cube. */
export const browserKey = (name: string): string => `browser/${foldName(name)}`;
export const entryKey = (entry: Entry): string =>
  isServed(entry) ? `${SERVED}/${entry.name}` : browserKey(entry.name);

export const entryAt = (key: string | undefined): Entry | undefined =>
  entries.value.find((entry) => entryKey(entry) === key);

export function watchCatalog(): void {
  const look = (): void => {
    // Under a live stream, figures that started again at each commit might never end.
    if (document.hidden || isWaiting()) return;
    if (browserCubes.isIdle) browserCubes.refresh();
    if (servedCubes.isIdle && (asksServer || servedCubes.state.value.entries.length > 0)) servedCubes.refresh();
  };
  servedCubes.refresh();
  browserCubes.refresh();
  setInterval(look, LOOK_EVERY_MS);
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", look);
}
