import { TriecubeError } from "../../errors.ts";
import { identityOf } from "../../values/compare.ts";
import type { RowExpression, Value } from "../../values/types.ts";
import type { SegmentEntry } from "../segment/segment.ts";
import type { Domain } from "./domain.ts";

/** An expression of one column in one segment: its result for each code, or one result and no column if all agree. */
export interface SegmentCoding {
  column: string | undefined;
  table: Uint32Array;
}

/**
 * An expression whose results are numbered for the kernels: 1 and 0 for a filter, places in `results` for a key. One of
 * a single column is evaluated once for each value of its domain. Any other is deferred until cells are selected, and
 * then evaluated once for each combination among them.
 */
export class Coding {
  readonly expression: RowExpression;
  /** The domain of each of the expression's columns. */
  readonly domains: Domain[];
  results: Value[] = [];
  readonly deferred: boolean = true;
  readonly #isFilter: boolean;
  readonly #timeColumn: string | undefined;
  readonly #places = new Map<unknown, number>();
  readonly #bySegment = new Map<string, SegmentCoding>();
  /** Absent when the results are the domain's own values. */
  readonly #ofDomain: Uint32Array | undefined;

  constructor(expression: RowExpression, role: "filter" | "key", domains: Domain[], timeColumn: string | undefined) {
    this.expression = expression;
    this.domains = domains;
    this.#isFilter = role === "filter";
    this.#timeColumn = timeColumn;
    if (domains.length !== 1) return;
    const [{ values }] = domains;
    try {
      const results = expression.evaluate([values], values.length);
      if (results === values && role === "key") this.results = values;
      else this.#ofDomain = this.number(results);
      this.deferred = false;
    } catch (error) {
      // The value that failed may be in no selected cell.
      if (!(error instanceof TriecubeError)) throw error;
    }
  }

  number(results: Value[]): Uint32Array {
    const numbers = new Uint32Array(results.length);
    for (let i = 0; i < results.length; i++)
      numbers[i] = this.#isFilter ? Number(results[i] === true) : this.#placeOf(results[i]);
    return numbers;
  }

  #placeOf(result: Value): number {
    const identity = identityOf(result);
    let place = this.#places.get(identity);
    if (place === undefined) {
      place = this.results.push(result) - 1;
      this.#places.set(identity, place);
    }
    return place;
  }

  /** For an expression that is not deferred. */
  inSegment(segment: SegmentEntry): SegmentCoding {
    let coding = this.#bySegment.get(segment.file);
    if (!coding) {
      const [column] = this.expression.columns;
      const places = this.domains[0].places.get(segment.file) as Uint32Array;
      const ofDomain = this.#ofDomain;
      const table = ofDomain ? places.map((place) => ofDomain[place]) : places;
      const first = column === this.#timeColumn && !segment.undated ? 1 : 0;
      let same = first;
      while (same < table.length && table[same] === table[first]) same++;
      coding =
        same === table.length ? { column: undefined, table: table.subarray(first, first + 1) } : { column, table };
      this.#bySegment.set(segment.file, coding);
    }
    return coding;
  }

  /** The columns that a segment's cuboid must hold for this expression. */
  columnsIn(segment: SegmentEntry): string[] {
    return this.deferred || this.inSegment(segment).column !== undefined ? this.expression.columns : [];
  }

  /** Whether this filter passes no row of a segment. */
  excludes(segment: SegmentEntry): boolean {
    return this.columnsIn(segment).length === 0 && !this.deferred && this.inSegment(segment).table[0] === 0;
  }
}
