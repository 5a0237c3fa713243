// Says where each wanted column of a split comes from: its input, JSON in another column, or a folder's name.
import { TriecubeError } from "../../errors.ts";
import { encodeStrings } from "../../kernel/utf8-column.ts";
import type { RawBatch } from "../batch/batch-builder.ts";
import { columnKey, folderColumns, missingColumn, unreadableColumn } from "../batch/column-names.ts";
import { KeyCensus } from "../batch/key-census.ts";
import type { Reading } from "../batch/reading.ts";
import type { Layout, RawColumn, Split } from "../batch/split.ts";
import { readJsonFields, Verdict } from "../formats/json/fields.ts";
import { spellingAt } from "../typing/convert.ts";

type Column = RawBatch["columns"][number];

interface ResolvedColumns {
  /** The input's own columns to read, each once. */
  names: string[];
  /** By the name of a column of JSON, the fields to take from it. */
  fields: Map<string, string[]>;
  /** By key. */
  constants: Map<string, string | null>;
}

/** Whether a row may bring a column that earlier rows lack. */
export const mayGrow = ({ format }: Layout): boolean => format === "json" || format === "rows";

const byKey = (names: string[]): Map<string, string> => new Map(names.map((name) => [columnKey(name), name]));

/** The longest start of a path that is one of `parents`. */
function parentOf(key: string, parents: Map<string, string>): string | undefined {
  for (let end = key.lastIndexOf("."); end > 0; end = key.lastIndexOf(".", end - 1)) {
    const parent = parents.get(key.slice(0, end));
    if (parent) return parent;
  }
  return undefined;
}

function resolveColumns({ name: file, layout, options }: Split, wanted: string[]): ResolvedColumns {
  const { columns, json = [], unreadable = [] } = layout;
  const folders = folderColumns(file, columns);
  const constants = new Map(folders.map(([name, value]) => [columnKey(name), value]));
  const own = byKey([...columns, ...json]);
  const parents = mayGrow(layout) ? byKey(json) : own;
  const mayLack = byKey(options.missingAsNull ?? []);
  const names: string[] = [];
  const fields = new Map<string, string[]>();
  for (const [key, name] of byKey(wanted)) {
    if (constants.has(key)) continue;
    const parent = own.has(key) ? undefined : parentOf(key, parents);
    if (!own.has(key) && !parent && !mayGrow(layout) && mayLack.has(key) && !byKey(unreadable).has(key)) {
      constants.set(key, null);
      continue;
    }
    names.push(parent ?? name);
    if (parent) fields.set(parent, [...(fields.get(parent) ?? []), name]);
    if (parent || own.has(key) || mayGrow(layout)) continue;
    if (byKey(unreadable).has(key)) throw unreadableColumn(file, name);
    const { code, message } = missingColumn(file, name, [...columns, ...folders.map(([folder]) => folder)]);
    throw new TriecubeError(code, `${message} If it never had one, give --missing-as-null ${name}.`);
  }
  return { names: [...byKey(names).values()], fields, constants };
}

export function canResolve(split: Split, wanted: string[]): boolean {
  try {
    return Boolean(resolveColumns(split, wanted));
  } catch {
    return false;
  }
}

function constantColumn(value: string | null, rows: number): Column {
  const values = encodeStrings(value === null ? [] : [value]);
  return { codes: new Uint8Array(rows).fill(value === null ? 0 : 1), values, origins: 0 };
}

/** Reports the rows whose JSON is broken, and adds them to `rejected`. */
function rejectBroken(
  reading: Reading,
  batch: RawBatch,
  name: string,
  column: RawColumn,
  verdicts: Uint8Array,
  rejected: Set<number>,
): void {
  for (const [row, code] of column.codes.entries()) {
    if (verdicts[code - 1] !== Verdict.Broken || rejected.has(row)) continue;
    const value = spellingAt(column.values, code - 1);
    const reason = "The value starts as JSON, but is none. It may be cut short.";
    rejected.add(row);
    if (!reading.reject({ line: batch.lineOf(row), column: name, value, reason, row: value })) return;
  }
}

export function withoutRows({ rows, columns, lineOf }: RawBatch, rejected: Set<number>): RawBatch {
  const kept = Array.from({ length: rows }, (_, row) => row).filter((row) => !rejected.has(row));
  return {
    rows: kept.length,
    columns: columns.map((column) => ({ ...column, codes: column.codes.filter((_, row) => !rejected.has(row)) })),
    lineOf: (row) => lineOf(kept[row]),
  };
}

/** Makes batches of the wanted columns from batches of the input's own. */
export class ColumnAssembler {
  readonly #wanted: string[];
  readonly #resolved: ResolvedColumns;
  readonly #census = new KeyCensus();
  readonly #unseen: Set<string>;

  constructor(split: Split, wanted: string[]) {
    this.#wanted = wanted;
    this.#resolved = resolveColumns(split, wanted);
    this.#unseen = new Set([...this.#resolved.fields.values()].flat());
  }

  get names(): string[] {
    return this.#resolved.names;
  }

  assemble(reading: Reading, batch: RawBatch): RawBatch {
    const { names, fields, constants } = this.#resolved;
    const found = new Map(names.map((name, index) => [columnKey(name), batch.columns[index]]));
    const rejected = new Set<number>();
    for (const [parent, children] of fields) {
      const column = found.get(columnKey(parent)) as Column;
      const { fields: read, verdicts, keys, unseen } = readJsonFields(reading.builder.kernel, parent, column, children);
      for (const [index, child] of children.entries()) {
        found.set(columnKey(child), read[index]);
        if (!unseen.includes(child)) this.#unseen.delete(child);
      }
      this.#census.add(keys);
      if (verdicts.includes(Verdict.Broken)) rejectBroken(reading, batch, parent, column, verdicts, rejected);
    }
    const columns = this.#wanted
      .map(columnKey)
      .map((key) => found.get(key) ?? constantColumn(constants.get(key) ?? null, batch.rows));
    return rejected.size ? withoutRows({ ...batch, columns }, rejected) : { ...batch, columns };
  }

  /** Adds what the columns of JSON showed to the report. */
  finish({ report }: Reading): void {
    if (!this.#resolved.fields.size) return;
    report.unseen = [...report.unseen, ...this.#unseen];
    report.keys = this.#census.add(report.keys ?? []).keys;
  }
}
