// A build's coordinator. It plans tasks and sees only their metadata; docs/scale.md describes the plan.

import { surveyIdForms } from "../../global-dictionary/id-forms.ts";
import { newParts } from "../../global-dictionary/state.ts";
import type { BadRow, KeyCensus } from "../../input/index.ts";
import { inParallel } from "../../store/in-parallel.ts";
import { type DictionaryState, newCommitId } from "../../store/manifest.ts";
import type { Store } from "../../store/store.ts";
import type { Table } from "../columns/table.ts";
import type { CubeSchema } from "../model/schema.ts";
import { toDayRanges } from "../segment/days.ts";
import type { CuboidChoice, DayRange, Segment, SegmentEntry } from "../segment/segment.ts";
import { cubeBatches, wholeBatch } from "./assemble/cubing.ts";
import { type BuildEstimate, estimateBuild } from "./assemble/estimating.ts";
import { numberKeys } from "./encode-ids/numbering.ts";
import { type StartingDictionary, startingDictionaries } from "./encode-ids/starting-dictionaries.ts";
import type { PreparedBatch } from "./extract/batch.ts";
import { type BuildInput, type Extraction, extractInput } from "./extract/extraction.ts";
import { isStoredLookup } from "./extract/lookups.ts";
import { joinSamples, type RowSample, sampleCeiling } from "./extract/row-sample.ts";
import { type StoredLookup, writeLookup } from "./extract/stored-lookup.ts";
import type { MatchRequest } from "./match-rows/match-rows.ts";
import type { FileMatches } from "./match-rows/match-task.ts";
import type { ExecutionOptions } from "./options.ts";
import { Runner } from "./schedule/runner.ts";

/** Which rows some input has, after the row filter. */
export interface Coverage {
  rows: number;
  days: DayRange[];
  /** Whether some rows have a NULL time. */
  undated: boolean;
}

/** What a build is staged against. */
export interface BuildTarget {
  dictionaries: ReadonlyMap<string, DictionaryState>;
  /** By default they are chosen from a sample. */
  cuboids?: CuboidChoice[];
  /** `false` leaves it to the caller to merge the dictionaries' runs. */
  mergeRuns?: boolean;
  /** The cube's segments, whose keys the rows may repeat. */
  held?: readonly SegmentEntry[];
  /** Leaves out the rows of all other days. */
  only?: DayRange;
}

/** Files that are written and wait for a commit. */
export interface Staged {
  segments: Segment[];
  /** The cuboids that were built. Absent if there was no row to choose them from. */
  cuboids: CuboidChoice[] | undefined;
  /** Only those that are new or changed. */
  dictionaries: Map<string, DictionaryState>;
  /** The dictionaries on whose state the segments' ids rest. */
  dictionariesRead: string[];
  /** The days on whose held keys the segments rest. Empty if the model has no key. */
  keyedDays: (number | null)[];
  /** How many rows the key dropped. */
  repeatedRows: number;
  lookups: Map<string, StoredLookup>;
  /** The files that it wrote: of segments, dictionaries and lookups. */
  files: string[];
  /** The ids that the input's keys got. */
  ids: MatchRequest["ids"];
}

/** Input that has been read once, and can be staged against any version of its store. */
export class Build {
  readonly #runner: Runner;
  readonly #input: BuildInput;
  readonly #extraction: Extraction;

  private constructor(runner: Runner, input: BuildInput, extraction: Extraction) {
    this.#runner = runner;
    this.#input = input;
    this.#extraction = extraction;
  }

  /** Reads all the input, and writes only scratch files. Call `close` afterwards, unless it throws. It takes over a `runner`. */
  static async extract(
    input: BuildInput & { store: Store },
    options: ExecutionOptions = {},
    runner: Runner = new Runner(input.store, input.input, options),
  ): Promise<Build> {
    try {
      return new Build(runner, input, await extractInput(runner, input, options.maxBadRows));
    } catch (error) {
      await runner.close();
      throw error;
    }
  }

  /** The schema with its final types. */
  get schema(): CubeSchema {
    return this.#extraction.schema;
  }

  get missingIds(): Record<string, number> {
    return this.#extraction.missingIds;
  }

  /** The keys that JSON in the input had. */
  get keys(): KeyCensus {
    return this.#extraction.keys;
  }

  get badRows(): BadRow[] {
    return this.#extraction.badRows;
  }

  /** The rows of one input, by its place in the list of inputs, or of all. */
  coverage(source?: number): Coverage {
    const batches = this.#extraction.batches.filter((batch) => source === undefined || batch.source === source);
    const days = batches.flatMap((batch) => batch.days.map(([day]) => day));
    return {
      rows: batches.reduce((sum, { rows }) => sum + rows, 0),
      days: toDayRanges(days.filter((day) => day !== null).sort((a, b) => a - b)),
      undated: this.schema.time !== null && days.includes(null),
    };
  }

  /** A sample of each input's rows, by its place in the list of inputs. One with no rows has none, nor has any unless `sampled`. */
  async rowSamples(): Promise<RowSample[]> {
    const { rows } = this.coverage();
    const samples: RowSample[] = [];
    const sampled = this.#extraction.batches.flatMap(({ source, sample }) => (sample ? { source, sample } : []));
    for (const source of new Set(sampled.map((batch) => batch.source))) {
      const ceiling = sampleCeiling(this.coverage(source).rows, rows);
      const batches = sampled.filter((batch) => batch.source === source);
      const thinned = await inParallel(batches, async ({ sample }) =>
        joinSamples([await this.#runner.scratch.load<RowSample>(sample)], ceiling),
      );
      samples[source] = joinSamples(thinned);
    }
    return samples;
  }

  /** Writes dictionaries, segments and lookups for one version of the store. After a lost race, call it again. */
  async stage(target: BuildTarget): Promise<Staged> {
    const runner = this.#runner;
    const { schema, batches } = this.#extraction;
    const { rows } = this.coverage();
    const dayRows = batches.flatMap(({ days }) => days);
    const before = startingDictionaries(schema, dayRows, target.dictionaries);

    runner.startPhase("number", rows);
    for (const start of before.values()) if (start.areIds) start.state = await surveyIdForms(runner.store, start.state);
    const lists = batches.flatMap((batch) => batch.lists);
    const [cuboids, numbering] = await Promise.all([
      target.cuboids ?? this.chooseCuboids(),
      numberKeys(runner, lists, (name) => before.get(name) as StartingDictionary, rows),
    ]);

    runner.startPhase("cube", rows);
    const dictionaries = new Map<string, DictionaryState>();
    const files: string[] = [];
    const keepDictionary = async ([name, { state: old, kept }]: [string, StartingDictionary]): Promise<void> => {
      const state = numbering.states.get(name) ?? old;
      if (!kept || state === target.dictionaries.get(name)) return;
      const mayMerge = state.runs.length > 1 && target.mergeRuns !== false;
      const merged = mayMerge ? await runner.run("compact", { state, pageBytes: runner.budget.pageBytes }) : state;
      dictionaries.set(name, merged);
      files.push(...newParts(merged, old));
      // A new run that was merged at once is in no version, so it would wait a day for a vacuum.
      await Promise.allSettled(newParts(state, old, merged).map((path) => runner.store.delete(path)));
    };
    const [{ segments, repeatedRows }, lookups] = await Promise.all([
      cubeBatches(runner, schema, batches, numbering.ids, { ...target, cuboids: cuboids ?? [] }),
      this.#storeLookups(files),
      ...Array.from(before, keepDictionary),
    ]);
    if ([...before.values()].some(({ kept }) => !kept)) {
      const load = newCommitId();
      for (const segment of segments) segment.load = load;
    }
    for (const { file } of segments) files.push(file);
    const keyedDays = schema.key === undefined ? [] : [...new Set(dayRows.map(([day]) => day))];
    const dictionariesRead = [...before.keys()];
    return {
      segments,
      cuboids,
      dictionaries,
      dictionariesRead,
      keyedDays,
      repeatedRows,
      lookups,
      files,
      ids: numbering.ids,
    };
  }

  /** Compares staged rows with those that came before them. `schema` may be wider than the build's own. */
  async matchRows(schema: CubeSchema, request: MatchRequest): Promise<FileMatches[]> {
    const { matchEarlierRows } = await import("./match-rows/match-rows.ts");
    return matchEarlierRows(this.#runner, schema, this.#extraction.batches, request);
  }

  /** What staging would build, and how large it would be. Gives `undefined` if there are no rows. */
  async estimate(): Promise<BuildEstimate | undefined> {
    const sample = this.#sample();
    return sample && estimateBuild(this.#runner, this.schema, this.#extraction.batches, sample);
  }

  /** The batch from which cuboids are chosen. */
  #sample(): PreparedBatch | undefined {
    return this.#extraction.batches.toSorted((a, b) => b.rows - a.rows)[0];
  }

  /** The cuboids that staging builds by default. Gives `undefined` if there are no rows. */
  async chooseCuboids(): Promise<CuboidChoice[] | undefined> {
    const { rows } = this.coverage();
    const sample = this.#sample();
    return (
      sample && (await this.#runner.run("weigh", { schema: this.schema, sample: wholeBatch(sample), rows })).chosen
    );
  }

  async #storeLookups(written: string[]): Promise<Map<string, StoredLookup>> {
    const stored = new Map<string, StoredLookup>();
    for (const [name, source] of this.#input.lookups ?? []) {
      const table = this.#extraction.lookups.get(name) as Table;
      const copy = isStoredLookup(source) ? source : await writeLookup(this.#runner.store, table);
      if (copy !== source) written.push(copy.file);
      stored.set(name, copy);
    }
    return stored;
  }

  /** Stops the workers and removes the scratch files. */
  close(): Promise<void> {
    return this.#runner.close();
  }
}
