import { TriecubeError } from "../../errors.ts";
import { inPieces } from "../../expression/compile.ts";
import { evaluate } from "../../expression/evaluate/evaluate.ts";
import { columnsOf, type Expression } from "../../expression/tree.ts";
import type { Checkpoint } from "../../runtime/checkpoint.ts";
import { identityOf } from "../../values/compare.ts";
import type { Value } from "../../values/types.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { valuesOf } from "../../vector/convert.ts";
import { flatten, trueRows } from "../../vector/gather.ts";
import { BATCH_ROWS, type Vector } from "../../vector/vector.ts";
import type { Arena } from "../../vector/workspace.ts";
import type { Steps } from "../cells/steps.ts";
import { evaluateBook } from "../columns/evaluate-book.ts";
import type { SegmentEntry } from "../segment/segment.ts";
import type { Domain, Domains } from "./domain.ts";

const BYTES_PER_RESULT = 128;
const BYTES_PER_SEGMENT = 256;

/** An expression of one column in one segment: its result for each code, or one result and no column if all agree. */
export interface SegmentCoding {
  column: string | undefined;
  table: Uint32Array;
}

/**
 * An expression whose results are numbered for the kernels: 1 and 0 for a filter, and codes of `book` for a key. One of a
 * single column is evaluated once for each of the column's values. Any other is deferred until cells are selected, and
 * then evaluated once for each combination among them.
 */
export class Coding {
  readonly columns: string[];
  /** For an expression that is deferred, the domain of each of its columns. */
  deferred: Domain[] | undefined;
  readonly #expression: Expression;
  readonly #isFilter: boolean;
  readonly #bySegment = new Map<string, SegmentCoding>();
  /** A key's results, and their codes. */
  readonly #results: Value[] = [];
  readonly #codes = new Map<unknown, number>();
  /** Set for a key that is a bare column, whose results are its domain's values. */
  #ownBook: CodeBook | undefined;

  private constructor(expression: Expression, role: "filter" | "key") {
    this.columns = columnsOf(expression).map(({ name }) => name);
    this.#expression = expression;
    this.#isFilter = role === "filter";
  }

  static async of(
    expression: Expression,
    role: "filter" | "key",
    domains: Domains,
    segments: readonly SegmentEntry[],
    checkpoint: Checkpoint,
  ): Promise<Coding> {
    const coding = new Coding(expression, role);
    try {
      if (coding.columns.length === 1) return await coding.#evaluateAhead(domains, segments, checkpoint);
    } catch (error) {
      // The value that failed may be in no selected cell. A failure to read comes again below.
      checkpoint.throwIfAborted();
      if (!(error instanceof TriecubeError)) throw error;
    }
    coding.deferred = await Promise.all(coding.columns.map((column) => domains.of(column, segments)));
    return coding;
  }

  /** A coding of a bare column whose tables are given, by segments' files. A key's are codes of `book`. */
  static ofTables(expression: Expression, tables: Map<string, Uint32Array>, book?: CodeBook): Coding {
    const coding = new Coding(expression, book ? "key" : "filter");
    coding.#ownBook = book;
    for (const [file, table] of tables) coding.#bySegment.set(file, { column: coding.columns[0], table });
    return coding;
  }

  async #evaluateAhead(domains: Domains, segments: readonly SegmentEntry[], checkpoint: Checkpoint): Promise<this> {
    const [column] = this.columns;
    const isBare = !this.#isFilter && this.#expression.kind === "column";
    // Only a bare key needs its values numbered together, so else a column of very many is taken a segment at a time.
    const isApart = !isBare && (await domains.isLarge(column, segments));
    for (const some of isApart ? segments.map((segment) => [segment]) : [segments]) {
      const { book, places } = await (isApart ? domains.ofOne(column, some[0]) : domains.of(column, some));
      const numbers = new Uint32Array(isBare ? 0 : book.size + 1);
      if (isBare) this.#ownBook = book;
      else
        await evaluateBook(this.#expression, book, checkpoint, (results, first, arena) =>
          this.#number(results, arena, numbers, first),
        );
      for (const segment of some) {
        const own = places.get(segment.file) as Uint32Array;
        const table = isBare ? own : new Uint32Array(own.length);
        if (!isBare) for (let code = 0; code < own.length; code++) table[code] = numbers[own[code]];
        const first = column === domains.timeColumn && !segment.undated ? 1 : 0;
        let same = first;
        while (same < table.length && table[same] === table[first]) same++;
        const coding =
          same === table.length ? { column: undefined, table: table.subarray(first, first + 1) } : { column, table };
        this.#bySegment.set(segment.file, coding);
      }
    }
    return this;
  }

  /** Writes the results' numbers into zeros, from `first` on. */
  #number(results: Vector, arena: Arena, numbers: Uint32Array, first: number): void {
    if (this.#isFilter) {
      const { rows, length } = trueRows(results, arena);
      for (const row of arena.kernel.u32(rows, length)) numbers[first + row] = 1;
      return;
    }
    valuesOf(flatten(results, arena), arena).forEach((result, i) => {
      if (result === null) return;
      const identity = identityOf(result);
      if (!this.#codes.has(identity)) this.#codes.set(identity, this.#results.push(result));
      numbers[first + i] = this.#codes.get(identity) as number;
    });
  }

  /** The numbers of a deferred expression's results, for `count` combinations of its columns' codes. */
  *numberCombinations(codes: Uint32Array[], count: number): Steps<Uint32Array> {
    const numbers = new Uint32Array(count);
    const read = columnsOf(this.#expression);
    for (let first = 0; first < count; first += BATCH_ROWS) {
      yield inPieces(Math.min(BATCH_ROWS, count - first), (from, to, arena) => {
        const length = to - from;
        // Flat, so that values which no selected cell has are never evaluated.
        const inputs = read.map(({ name, type }, i): [string, Vector] => {
          const data = arena.put(codes[i].subarray(first + from, first + to));
          return [
            name,
            flatten({ kind: "coded", type, length, data, book: (this.deferred as Domain[])[i].book }, arena),
          ];
        });
        this.#number(
          evaluate(this.#expression, { length, columns: new Map(inputs) }, arena),
          arena,
          numbers,
          first + from,
        );
      });
    }
    return numbers;
  }

  /** How many codes a key has so far, NULL's included. */
  get size(): number {
    return (this.#ownBook?.size ?? this.#results.length) + 1;
  }

  /** What a key's codes stand for. Ask once all cells have been read. */
  get book(): CodeBook {
    return this.#ownBook ?? new CodeBook(this.#expression.type, this.#results);
  }

  /** About what it takes in memory. */
  get bytes(): number {
    let bytes = BYTES_PER_RESULT * this.size;
    for (const { table } of this.#bySegment.values()) bytes += BYTES_PER_SEGMENT + table.buffer.byteLength;
    return bytes;
  }

  /** Whether it has been evaluated for all of some segments, which a deferred one never is. */
  covers(segments: readonly SegmentEntry[]): boolean {
    return !this.deferred && segments.every(({ file }) => this.#bySegment.has(file));
  }

  /** For an expression that is not deferred. */
  inSegment({ file }: SegmentEntry): SegmentCoding {
    return this.#bySegment.get(file) as SegmentCoding;
  }

  /** The columns that a segment's cuboid must hold for this expression. */
  columnsIn(segment: SegmentEntry): string[] {
    return this.deferred || this.inSegment(segment).column !== undefined ? this.columns : [];
  }

  /** Whether this filter passes no row of a segment. */
  excludes(segment: SegmentEntry): boolean {
    return !this.deferred && this.columnsIn(segment).length === 0 && this.inSegment(segment).table[0] === 0;
  }
}
