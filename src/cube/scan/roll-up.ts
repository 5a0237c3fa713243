import { type Numbers, rollUpNumbers } from "../aggregates/kinds.ts";
import { type Packed, ZEROS } from "../cells/cell-scope.ts";
import { plainKey } from "../cells/combinations.ts";
import { CellGrouping, type Feed, type Key } from "../cells/grouping.ts";
import { paced, type Steps } from "../cells/steps.ts";
import { SetUnion } from "../cells/union.ts";
import { typeOf } from "../model/schema.ts";
import { type CuboidField, universeOf } from "../segment/columns.ts";
import { storedName } from "../segment/dimensions.ts";
import type { CubeCache, Lease } from "./cube-cache.ts";
import { allGroups, cutRanges, type KeyRanges, type RolledGroups } from "./key-ranges.ts";
import { type ReadContext, readFields } from "./read-fields.ts";
import type { ReadPlan, Slot } from "./read-plan.ts";
import type { ReadReport } from "./request.ts";
import { WaveCells } from "./wave-cells.ts";
import { type CuboidRead, cutWaves, placeOfTimeKey, timesIn } from "./waves.ts";

/** A folder is read and checked with no turn of the event loop, so a wave is fetched in parts. */
const BYTES_AT_ONCE = 16 * 2 ** 20;

/** A wave's groups, and how its cells feed each slot. */
interface GroupedWave extends Omit<RolledGroups, "slots"> {
  /** Which groups later waves may add to. */
  open: boolean | number;
  slots: { field: CuboidField; feeds: Feed[]; union?: SetUnion }[];
}

/** Reads a plan's waves in turn, each rolled up together with the groups of those before it. */
export class RollUp {
  readonly #report: ReadReport;
  readonly #context: ReadContext;
  readonly #cache: CubeCache;
  readonly #plan: ReadPlan;

  /** It adds what it reads to `report`. */
  constructor(context: ReadContext, plan: ReadPlan, report: ReadReport) {
    this.#report = report;
    this.#context = context;
    this.#cache = context.cache;
    this.#plan = plan;
  }

  /** Passes the final groups to `finish` while they are still in memory: all at once, or if they do not fit, in parts. */
  async run(
    finish: (lease: Lease, groups: RolledGroups) => Promise<void>,
    ranges = allGroups(this.#plan.keys),
  ): Promise<void> {
    const before = { ...this.#report };
    const parts = await this.#pass(finish, ranges);
    if (parts === undefined) return;
    Object.assign(this.#report, before);
    for (const part of parts) await this.run(finish, part);
  }

  /** Gives up if the groups outgrow their memory, and gives the parts to take instead. */
  async #pass(
    finish: (lease: Lease, groups: RolledGroups) => Promise<void>,
    ranges: KeyRanges,
  ): Promise<KeyRanges[] | undefined> {
    const { waves, keys } = this.#plan;
    // The leases of the groups so far, and of the wave in hand.
    const leases: Lease[] = [];
    const { pool } = this.#cache;
    let charged = 0;
    const hold = (bytes: number): void => {
      pool.charge(bytes - charged);
      charged = bytes;
    };
    try {
      let carried = 0;
      let groups: RolledGroups | undefined;
      for (let wave = 0; ; wave++) {
        const [output, input] = [this.#cache.lease(), this.#cache.lease()];
        const earlier = leases.length;
        leases.push(output, input);
        hold(waves[wave].reduce((sum, { scratchBytes }) => sum + scratchBytes, 2 * carried));
        groups = await this.#wave(wave, ranges, groups, input, output);
        if (wave === waves.length - 1) return void (await finish(output, groups));
        for (const lease of [...leases.splice(0, earlier), leases.pop() as Lease]) lease.close();
        carried = groups.slots.reduce((sum, { sets }) => sum + (sets ? 4 * sets.listedIds + sets.bitmapBytes : 0), 0);
        const share = carried / this.#cache.carriedBytes;
        const parts =
          share > 1 && cutRanges(output, keys, ranges, groups, Math.ceil((share * (waves.length - 1)) / (wave + 1)));
        if (parts) return parts;
        this.#cache.makeRoom(2 * carried + this.#cache.waveBytes);
      }
    } finally {
      for (const lease of leases.reverse()) lease.close();
      hold(0);
    }
  }

  /** Waits for every read, so that none outlives the lease when another fails. */
  async #read(lease: Lease, reads: CuboidRead[], fields: (read: CuboidRead) => CuboidField[]): Promise<Numbers[][]> {
    const { checkpoint } = this.#context;
    const loaded: Numbers[][] = [];
    for (const some of cutWaves(reads, BYTES_AT_ONCE)) {
      if (checkpoint.due) await checkpoint.pause();
      const reading = some.map((read) => readFields(this.#context, lease, read, fields(read)));
      for (const outcome of await Promise.allSettled(reading)) {
        if (outcome.status === "rejected") throw outcome.reason;
        loaded.push(outcome.value);
      }
    }
    return loaded;
  }

  async #wave(
    wave: number,
    ranges: KeyRanges,
    earlier: RolledGroups | undefined,
    input: Lease,
    output: Lease,
  ): Promise<RolledGroups> {
    const { checkpoint } = this.#context;
    const reads = this.#plan.waves[wave];
    const codes = await this.#read(input, reads, ({ segment, columns }) =>
      columns.map((column) => ({ kind: "codes", column: storedName(segment, column) })),
    );
    const cells = new WaveCells(
      input,
      reads,
      codes.map((columns) => columns.map(({ data }) => data)),
    );
    const grouped = await paced(this.#group(wave, cells, ranges, earlier, input, output), checkpoint);
    const loaded = await this.#read(input, reads, () => grouped.slots.map(({ field }) => field));
    const inputs = grouped.slots.map((_, i) => [
      ...loaded.map((fields) => fields[i]),
      ...(earlier ? [earlier.slots[i]] : []),
    ]);
    return paced(this.#rollUp(wave, grouped, inputs, output), checkpoint);
  }

  *#group(
    wave: number,
    cells: WaveCells,
    ranges: KeyRanges,
    earlier: RolledGroups | undefined,
    input: Lease,
    output: Lease,
  ): Steps<GroupedWave> {
    const { filters, keys, slots, waves } = this.#plan;
    const selected = yield* cells.within(keys, ranges, yield* cells.select(filters));
    for (const { count } of selected) this.#report.cells += count;

    const columns: Key[] = [];
    for (const [i, key] of keys.entries()) {
      const parts = yield* cells.keyParts(key, selected);
      if (earlier) parts.push(...plainKey(input, earlier.keys[i], key.size).parts);
      columns.push({ radix: key.size, parts });
    }
    const lists = earlier ? [...selected, { cells: 0, count: earlier.count }] : selected;
    const grouping = yield* CellGrouping.of(input, lists, columns);
    const count = keys.length ? grouping.count : 1;
    const groupKeys: Packed[] = [];
    for (const column of columns) {
      groupKeys.push(grouping.valuesOf(column, output));
      yield;
    }
    const grouped: GroupedWave = {
      count,
      keys: groupKeys,
      open: this.#openGroups(wave, input, groupKeys, count),
      slots: [],
    };

    const { length } = waves[wave];
    let unfiltered: SetUnion | undefined;
    for (const { field, filters, members } of slots) {
      const feeds = [
        ...(yield* cells.narrow(grouping.feeds.slice(0, length), filters)),
        ...grouping.feeds.slice(length),
      ];
      if (field.kind !== "sets") {
        grouped.slots.push({ feeds, field });
        continue;
      }
      const union: SetUnion = filters.length || !unfiltered ? yield* SetUnion.of(input, feeds, count) : unfiltered;
      if (filters.length === 0) unfiltered = union;
      const isStored = union.largestGroup <= 1 && !members && !grouped.open;
      grouped.slots.push({ feeds, union, field: { ...field, kind: isStored ? "sizes" : "sets" } });
    }
    return grouped;
  }

  *#rollUp(
    wave: number,
    { count, keys, open, slots: steps }: GroupedWave,
    inputs: Numbers[][],
    output: Lease,
  ): Steps<RolledGroups> {
    const { slots, waves } = this.#plan;
    const rolled: RolledGroups["slots"] = [];
    for (const [i, { feeds, union, field }] of steps.entries()) {
      if (!union) {
        rolled.push(this.#rollUpNumbers(output, slots[i], inputs[i], feeds, count));
        yield;
        continue;
      }
      const { column } = field as { column: string };
      const sets = yield* union.unite(output, inputs[i], {
        universe: waves.flat().reduce((most, { segment }) => Math.max(most, universeOf(segment, column)), 1),
        members: slots[i].members || open,
        borrow: wave === waves.length - 1,
      });
      if (field.kind === "sets") {
        this.#report.storedCounts = false;
        this.#report.ids += sets.idsRead;
      }
      rolled.push({ data: { pointer: sets.entries, width: 8 }, extra: ZEROS, sets });
    }
    return { count, keys, slots: rolled };
  }

  #rollUpNumbers(output: Lease, { field }: Slot, inputs: Numbers[], feeds: Feed[], count: number): Numbers {
    const doubles = field.kind !== "rows" && typeOf(this.#context.schema, field.column).kind === "double";
    return rollUpNumbers(output, field.kind as Exclude<typeof field.kind, "sets">, doubles, inputs, feeds, count);
  }

  /**
   * Which groups later waves may add to, and so must keep their members: all, none, or the address of a byte for each.
   * A group is settled once no later segment has its time.
   */
  #openGroups(wave: number, scope: Lease, groupKeys: Packed[], count: number): boolean | number {
    const { keys, waves } = this.#plan;
    if (wave === waves.length - 1) return false;
    const place = placeOfTimeKey(keys, this.#context.schema.time?.column);
    if (place < 0) return true;
    const later = new Uint8Array(keys[place].size);
    for (const read of waves.slice(wave + 1).flat()) for (const result of timesIn(keys[place], read)) later[result] = 1;
    const { pointer } = scope.lookUp(groupKeys[place], count, later);
    return scope.kernel.u8(pointer, count).includes(1) && pointer;
  }
}
