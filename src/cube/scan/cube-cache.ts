import type { Bitmap } from "../../bitmap/bitmap.ts";
import { type CubeExports, cubeModule } from "../../kernel/generated/cube.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { readBlocks } from "../../store/blocks.ts";
import type { Store } from "../../store/store.ts";
import { typeName } from "../../values/type-names.ts";
import type { Numbers } from "../aggregates/kinds.ts";
import { CellScope } from "../cells/cell-scope.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import { blockNames, type CuboidField, decodeField, loadedBytes } from "../segment/columns.ts";
import type { Segment, StoredCuboid } from "../segment/segment.ts";
import type { Domain } from "./domain.ts";

/** Leaves room for a query's scratch in the 4 GiB of one WASM memory. */
const MOST_BYTES = 3 * 2 ** 30;
/** Less would save little beside the runtime's own memory, and take countless passes. */
const LEAST_CARRIED = 16 * 2 ** 20;
/** What an entry costs beside its data, so that countless tiny ones cannot pile up. */
const ENTRY_BYTES = 512;

interface Entry {
  work: CellScope;
  column: Numbers;
  bytes: number;
  users: number;
}

/** Kernel memory for one step of a query. The cached columns that it reads stay until it is closed. */
export class Lease extends CellScope {
  readonly entries: Entry[] = [];

  override close(): void {
    for (const entry of this.entries.splice(0)) entry.users--;
    super.close();
  }
}

export interface CuboidOfSegment {
  segment: Segment;
  cuboid: StoredCuboid;
}

/** Keeps the most recently used columns of stored cuboids in kernel memory. It holds no results. */
export class CubeCache {
  /** How much a query may read at once. The rest of the budget is for the cache and for bytes in transit. */
  readonly waveBytes: number;
  /** How much of its groups' sets a query may carry from one wave to the next. They are then there twice. */
  readonly carriedBytes: number;
  /** The dimensions' values, which outlast a commit as the columns do. */
  readonly domains: Map<string, Domain> = new Map();
  readonly #capacity: number;
  /** Least recently used first. */
  readonly #entries = new Map<string, Entry>();
  /** Stored sets as `Bitmap`s, by address. Their own kernel is fastest on operands that it has seen. */
  readonly #bitmaps = new Map<number, Bitmap>();
  #bytes = 0;
  #bitmapBytes = 0;
  #kernel: Kernel<CubeExports> | undefined;

  constructor(memoryBytes: number) {
    const budget = Math.min(memoryBytes, MOST_BYTES);
    this.#capacity = budget * 0.4;
    this.waveBytes = budget * 0.15;
    this.carriedBytes = Math.max(budget * 0.12, LEAST_CARRIED);
  }

  lease(): Lease {
    this.#kernel ??= cubeModule.instantiate();
    return new Lease(this.#kernel);
  }

  /** Gives fields of a cuboid, reading the ones that are missing together. */
  async read(
    lease: Lease,
    store: Store,
    schema: CubeSchema,
    source: CuboidOfSegment,
    fields: CuboidField[],
  ): Promise<Numbers[]> {
    const { segment, cuboid } = source;
    const prefix = `${segment.file}/${segment.cuboids.indexOf(cuboid)}/`;
    const keys = fields.map((field) =>
      field.kind === "rows"
        ? prefix
        : `${prefix}${field.kind}/${typeName(typeOf(schema, field.column))}/${field.column}`,
    );
    const found = keys.map((key) => this.#use(lease, key));
    if (!found.includes(undefined)) return found as Numbers[];

    const wanted = fields.flatMap((field, i) => (found[i] ? [] : blockNames(segment, field)));
    const names = [...new Set(wanted)].filter((name) => name in cuboid.blocks);
    const blocks = await readBlocks(
      store,
      segment.file,
      names.map((name) => cuboid.blocks[name]),
    );
    return fields.map((field, i) => {
      // Another query may have read it meanwhile.
      const cached = found[i] ?? this.#use(lease, keys[i]);
      if (cached) return cached;
      const bytes = loadedBytes(segment, cuboid, field) + ENTRY_BYTES;
      this.makeRoom(bytes);
      const work = new CellScope(lease.kernel);
      try {
        const own = blockNames(segment, field).map((name) => blocks[names.indexOf(name)]);
        this.#entries.set(keys[i], {
          work,
          column: decodeField(work, segment, cuboid, field, own, schema),
          bytes,
          users: 0,
        });
      } catch (error) {
        work.close();
        throw error;
      }
      this.#bytes += bytes;
      return this.#use(lease, keys[i]) as Numbers;
    });
  }

  /** The `Bitmap` of the cached set at `address`. */
  bitmapAt(address: number, make: () => Bitmap): Bitmap {
    let bitmap = this.#bitmaps.get(address);
    if (!bitmap) {
      if (this.#bitmapBytes > this.#capacity / 4) this.#forgetBitmaps();
      bitmap = make();
      this.#bitmaps.set(address, bitmap);
      this.#bitmapBytes += bitmap.byteLength + ENTRY_BYTES;
    }
    return bitmap;
  }

  #use(lease: Lease, key: string): Numbers | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    entry.users++;
    lease.entries.push(entry);
    return entry.column;
  }

  /** Evicts columns until `bytes` more fit. */
  makeRoom(bytes: number): void {
    for (const [key, entry] of this.#entries) {
      if (this.#bytes + bytes <= this.#capacity) return;
      if (entry.users > 0) continue;
      this.#entries.delete(key);
      this.#bytes -= entry.bytes;
      entry.work.close();
      this.#forgetBitmaps();
    }
  }

  #forgetBitmaps(): void {
    this.#bitmaps.clear();
    this.#bitmapBytes = 0;
  }
}
