// Rows that go into a segment, as whoever makes it takes them: a column at a time, into the cube's kernel.
import { columnBytes, columnLength, type Utf8Column } from "../../kernel/utf8-column.ts";
import type { CodedColumn } from "../../values/coded-column.ts";
import type { RowValues } from "../aggregates/kinds.ts";
import type { CellScope, Packed } from "../cells/cell-scope.ts";
import { writeText } from "../rows/text-page.ts";
import type { DimensionValues } from "../segment/dimensions.ts";
import type { RowPiece } from "../segment/segment.ts";

/** The roles whose columns have values of one width: 32 bits for ids, and else 64. */
export type FixedRole = "ids" | "measures" | "details";

/** Consecutive rows of a detail of text, and their values. */
export interface TextPart {
  rows: number;
  values: number;
  bytes: number;
  /** Writes the rows' 32-bit codes, and the values' offsets, which start at 0, and their bytes. */
  write(scope: CellScope, codes: number, offsets: number, text: number): void;
}

export interface RowInput {
  readonly rows: number;
  /** The rows that go into the segment, ascending. Absent if all do. The columns have all rows either way. */
  readonly kept?: Uint32Array;
  dimension(scope: CellScope, name: string): DimensionValues & { codes: Packed };
  /** It may write a little past the last row. */
  write(scope: CellScope, role: FixedRole, name: string, target: RowValues): void;
  text(name: string): TextPart[];
}

export const countKept = ({ rows, kept }: RowInput): number => kept?.length ?? rows;

/** The rows of a piece. */
export class PieceInput implements RowInput {
  readonly rows: number;
  readonly kept: Uint32Array | undefined;
  readonly #piece: RowPiece;

  /** `stays` has a byte for each row, which is 0 to leave it out. */
  constructor(piece: RowPiece, stays?: Uint8Array) {
    this.#piece = piece;
    this.rows = piece.rows;
    if (!stays) return;
    const kept = new Uint32Array(piece.rows);
    let count = 0;
    for (let row = 0; row < piece.rows; row++) if (stays[row] !== 0) kept[count++] = row;
    this.kept = kept.subarray(0, count);
  }

  dimension(scope: CellScope, name: string): DimensionValues & { codes: Packed } {
    const { codes, values } = this.#piece.dimensions.get(name) as CodedColumn;
    return { values, codes: scope.putCodes(codes) };
  }

  write(scope: CellScope, role: FixedRole, name: string, { values, present }: RowValues): void {
    const column = this.#piece[role].get(name) as CodedColumn<Uint32Array | BigInt64Array | Float64Array>;
    const { pointer, width } = scope.putCodes(column.codes);
    scope.wasm.lookUp(pointer, width, this.rows, scope.putTable(column.values), values.width, values.pointer);
    scope.wasm.markPresent(pointer, width, this.rows, present.pointer);
  }

  text(name: string): TextPart[] {
    const { codes: own, values } = this.#piece.details.get(name) as CodedColumn<Utf8Column>;
    const write: TextPart["write"] = (scope, codes, offsets, text) => {
      scope.kernel.u32(codes, own.length).set(own);
      writeText(scope, values, offsets, text);
    };
    return [{ rows: this.rows, values: columnLength(values), bytes: columnBytes(values), write }];
  }
}
