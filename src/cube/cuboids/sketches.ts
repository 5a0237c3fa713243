// Counts of cuboids' cells and ids by HyperLogLog.
import { toKeyBytes } from "../../dictionary/keys/bytes.ts";
import { planModule } from "../../kernel/generated/plan.ts";
import type { Scope } from "../../kernel/kernel.ts";
import { columnLength, type Utf8Column } from "../../kernel/utf8-column.ts";
import type { CodedColumn, Codes } from "../../values/coded-column.ts";
import { type CubeSchema, mainId } from "../model/schema.ts";
import type { RowPiece } from "../segment/segment.ts";
import type { Cuboid } from "./lattice.ts";

const SKETCH_BYTES = 1 << 14;

/** Rows of a piece, as the address of their numbers (0 for all) and their count. */
interface RowList {
  rows: number;
  count: number;
}

type ListedCodes = [codes: number, width: number, rows: number, count: number];

/** A hash of each of some rows, in every dimension and every distinct column. */
export interface HashedRows {
  count: number;
  dimensions: number[];
  ids: number[];
}

/** Makes and reads sketches, which are addresses in a kernel of its own. */
export class Sketcher {
  readonly kernel = planModule.instantiate();

  create(): number {
    return this.kernel.allocateZeroed(SKETCH_BYTES);
  }

  clear(sketch: number): void {
    this.kernel.u8(sketch, SKETCH_BYTES).fill(0);
  }

  count(sketch: number): number {
    return this.kernel.exports.estimate(sketch);
  }

  toBytes(sketch: number): Uint8Array {
    return this.kernel.u8(sketch, SKETCH_BYTES).slice();
  }

  merge(sketch: number, bytes: Uint8Array): void {
    this.kernel.scoped((scope) => this.kernel.exports.mergeRegisters(sketch, scope.put(bytes)));
  }

  /** The rows whose main id hashes into the first `share` of all hashes. The first `half` of them hash into half of that. */
  sample(scope: Scope, schema: CubeSchema, piece: RowPiece, share: number): RowList & { half: number } {
    const codes = piece.ids.get(mainId(schema) ?? schema.distinct[0]?.column)?.codes ?? new Uint8Array(piece.rows);
    const rows = scope.allocate(piece.rows * 4);
    const span = Math.floor(share * 2 ** 31);
    return this.kernel.scoped((scratch) => {
      const column = [scratch.put(codes), codes.BYTES_PER_ELEMENT, piece.rows] as const;
      const half = this.kernel.exports.sampleRows(...column, 0, span, rows);
      return { rows, half, count: half + this.kernel.exports.sampleRows(...column, span, span, rows + 4 * half) };
    });
  }

  hashRows(
    scope: Scope,
    schema: CubeSchema,
    piece: RowPiece,
    { rows, count }: RowList = { rows: 0, count: piece.rows },
  ): HashedRows {
    const { kernel } = this;
    const hashColumn = (codes: Codes, hash: (scratch: Scope, listed: ListedCodes, out: number) => void): number => {
      const out = scope.allocate(count * 8);
      kernel.scoped((scratch) => hash(scratch, [scratch.put(codes), codes.BYTES_PER_ELEMENT, rows, count], out));
      return out;
    };
    const dimensions = schema.dimensions.map((name, salt) => {
      const { codes, values } = piece.dimensions.get(name) as CodedColumn;
      const keys = toKeyBytes(values);
      return hashColumn(codes, (scratch, listed, out) => {
        const table = scratch.allocateZeroed((columnLength(keys) + 1) * 8);
        this.#hashKeys(scratch, keys, salt, table + 8);
        kernel.exports.hashRows(...listed, table, out);
      });
    });
    const ids = schema.distinct.map(({ column }) => {
      const { codes, values } = piece.ids.get(column) as CodedColumn<Uint32Array>;
      return hashColumn(codes, (scratch, listed, out) =>
        kernel.exports.hashRowIds(...listed, scratch.put(values), dimensions.length, out),
      );
    });
    return { count, dimensions, ids };
  }

  #hashKeys(scope: Scope, keys: Utf8Column, salt: number, out: number): void {
    this.kernel.exports.hashKeys(scope.put(keys.bytes), scope.put(keys.offsets), columnLength(keys), salt, out);
  }

  /** Stand-ins for the ids that keys would get: equal keys have equal ones, and others all but never. */
  standInIds(keys: Utf8Column): Uint32Array {
    return this.kernel.scoped((scope) => {
      const out = scope.allocate(columnLength(keys) * 8);
      this.#hashKeys(scope, keys, 0, out);
      return this.kernel.u32(out, columnLength(keys) * 2).filter((_, half) => half % 2 === 1);
    });
  }

  sketchIds(ids: Uint32Array): Uint8Array {
    const { exports } = this.kernel;
    const sketch = this.create();
    this.kernel.scoped((scope) => {
      const hashes = scope.allocate(ids.length * 8);
      exports.hashIds(scope.put(ids), ids.length, 0, hashes);
      exports.observe(hashes, 0, ids.length, sketch);
    });
    return this.toBytes(sketch);
  }

  /** Adds rows to the sketches of a cuboid: its cells', then one for each distinct column's pairs of cell and id, or for those at `places`. */
  observe({ count, dimensions, ids }: HashedRows, cuboid: Cuboid, sketches: number[], places?: number[]): void {
    const { exports } = this.kernel;
    this.kernel.scoped((scope) => {
      const sums = scope.allocateZeroed(count * 8);
      for (const place of cuboid) exports.addHashes(sums, dimensions[place], count);
      exports.observe(sums, 0, count, sketches[0]);
      for (const place of places ?? ids.keys()) exports.observe(sums, ids[place], count, sketches[place + 1]);
    });
  }
}
