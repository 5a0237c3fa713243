// The shapes in which callers and decoders hand over columnar data.

/** A table of `@uwdata/flechette` or `apache-arrow`. */
export interface ArrowTable {
  readonly numRows: number;
  readonly schema: {
    readonly fields: readonly { name: string; type: object; metadata?: Map<string, string> | null }[];
  };
  getChildAt(index: number): unknown;
}

export interface ArrowArray {
  length: number;
  values: Uint8Array;
  /** The bytes of each value or index. 0 for strings and booleans. */
  width: number;
  offsets?: Int32Array;
  /** A bit for each row from `firstBit`, at which booleans start too. Absent if no row is NULL. */
  validity?: Uint8Array;
  firstBit: number;
  /** If present, `values` are indexes into it. */
  dictionary?: ArrowArray;
}

/** Some rows of some columns, valid until the next. A decimal is little-endian, and an INT96 is microseconds. */
export interface DecodedRows {
  rows: number;
  arrays: ArrowArray[];
}

/** Decodes row groups from `start` to `end`. `leaves` are indexes of column chunks that lie in no list, ascending. */
export type ParquetDecoder = (start: number, end: number, leaves: number[]) => AsyncIterable<DecodedRows>;
