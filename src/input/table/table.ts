import { TriecubeError } from "../../errors.ts";
import { columnKey, MAX_COLUMNS, tooManyColumns } from "../batch/column-names.ts";
import type { KeyCensus } from "../batch/key-census.ts";
import type { ReadRequest, Split, SplitReader } from "../batch/split.ts";
import { type InputOptions, isFile, type OpenedInput, type Source } from "../source/inputs.ts";
import { listInputs } from "../source/list-inputs.ts";
import { tableName } from "../source/table-name.ts";
import { closeMembers, folderNames, type Member, openMembers } from "./members.ts";
import { splitReader } from "./read.ts";
import { mayGrow } from "./resolve-columns.ts";
import type { Sample } from "./sample.ts";
import { sampleMembers } from "./sample-members.ts";
import { surveyKeys } from "./survey-keys.ts";

/** A source as one table. */
export interface InputTable {
  /** What `tableName` makes of the first file or folder. */
  name: string | undefined;
  /** What messages call the input that gave the columns. */
  label: string;
  /** The columns of the first input, the keys of JSON in any input, then the columns of the first one's folders. */
  columns: string[];
  /** Columns that only later files with a header have. */
  laterColumns?: string[];
  /** Columns of a type that cannot be read. */
  unreadable: string[];
  /** Keys that are left out of `columns`, as they are among a crowd of rare ones. They can be read by name. */
  rare: string[];
  /** Whether later rows may bring more columns, as JSON and objects can. */
  columnsMayGrow: boolean;
  /** The stored size, if every input has one. */
  bytes: number | undefined;
  /** What the runtime offers a build, such as workers. */
  host?: unknown;
  /** Looks at some rows, and consumes nothing. */
  sample(): Promise<Sample>;
  /** Parts of about `targetBytes` each, where the input can be cut, in order, for `slots` readers at once. */
  splits(targetBytes: number, slots?: number): Split[];
  read(split: Split, request: ReadRequest): SplitReader;
  /** The keys that reading met, but that were neither known nor `wanted`, and whether any would have been a column. */
  lateKeys(read: KeyCensus, wanted: string[]): { names: string[]; hasColumns: boolean };
  /** Cancels the streams that have not been read. */
  close(): Promise<void>;
}

function nameOf(input: OpenedInput): string | undefined {
  if (input.folder) return tableName(`${input.folder}/`);
  return isFile(input) && !/^input( \d+)?$/.test(input.name) ? tableName(input.name) : undefined;
}

const headerOf = ({ layout }: Split): string[] => (mayGrow(layout) ? [] : layout.columns);

function withoutRepeats(names: string[]): string[] {
  const seen = new Set<string>();
  return names.filter((name) => seen.size < seen.add(columnKey(name)).size);
}

/** A file with fixed columns must have every one that is read, so beside such a file only `first` gives any. */
function keyedMembers(members: Member[], first: Member): Member[] {
  const grows = mayGrow(first.whole.layout);
  const sameColumns = ({ whole: { layout } }: Member) => layout.columns.join() === first.whole.layout.columns.join();
  if (grows) return members.every(({ whole }) => mayGrow(whole.layout)) ? members : [first];
  return members.filter((member) => !mayGrow(member.whole.layout) && sameColumns(member));
}

/**
 * Finds the format and the columns of each of a source's inputs. Empty files among others are passed over. `keys` are
 * those that an earlier reading of the same source met, which spare it a survey.
 */
export async function openInput(source: Source, options: InputOptions = {}, keys?: KeyCensus): Promise<InputTable> {
  const inputs = await listInputs(source);
  if (!inputs.length) throw new TriecubeError("INVALID_ARGUMENT", "The source names no file. Give at least one.");
  const members = await openMembers(inputs, options);
  const close = () => closeMembers(members);
  const first = members.find(({ whole }) => whole.layout.columns.length) ?? members[0];
  if (!first) {
    const subject = inputs.length === 1 ? `${inputs[0].name} is` : "Every input is";
    throw new TriecubeError("INVALID_INPUT", `${subject} empty: there is not even a header. Check the export.`);
  }
  const { layout, name: label } = first.whole;
  const census =
    keys ??
    (await surveyKeys(keyedMembers(members, first)).catch(async (error) => {
      await close();
      throw error;
    }));
  const chosen = census.select();
  const own = mayGrow(layout) ? [] : layout.columns;
  const columns = withoutRepeats([...own, ...chosen.columns.map(({ name }) => name), ...folderNames(first.whole)]);
  if (columns.length > MAX_COLUMNS) throw await close().then(() => tooManyColumns(label));
  const rare = chosen.rare.map(({ name }) => name);
  const bytes = inputs.every(isFile) ? members.reduce((total, { whole }) => total + whole.bytes, 0) : undefined;
  const byPlace = new Map(members.map((member) => [`${member.whole.input} ${member.whole.entry}`, member]));
  let sample: Promise<Sample> | undefined;
  return {
    name: nameOf(inputs[first.whole.input]),
    label,
    columns,
    laterColumns: withoutRepeats([...columns, ...members.flatMap(({ whole }) => headerOf(whole))]).slice(
      columns.length,
    ),
    unreadable: layout.unreadable ?? [],
    rare,
    columnsMayGrow:
      mayGrow(layout) || census.keys.length > 0 || (layout.json ?? []).some((name) => !own.includes(name)),
    bytes,
    host: inputs.find((input) => input.host)?.host,
    sample() {
      sample ??= sampleMembers(members, columns, chosen.columns, bytes);
      return sample;
    },
    splits: (targetBytes, slots = 1) =>
      members.flatMap(
        ({ part, whole }) => part.divide?.(targetBytes, slots).map((piece) => ({ ...whole, ...piece })) ?? whole,
      ),
    read: (split, request) =>
      splitReader(split, (byPlace.get(`${split.input} ${split.entry}`) as Member).part.feed, request),
    lateKeys(read, wanted) {
      const known = new Set([...columns, ...rare, ...wanted].map(columnKey));
      const isLate = ({ name }: { name: string }): boolean => !known.has(columnKey(name));
      const late = read.keys.filter((key) => key.rows && isLate(key)).sort((a, b) => b.rows - a.rows);
      const hasColumns = late.length > 0 && read.select().columns.some((key) => key.rows && isLate(key));
      return { names: late.map(({ name }) => name), hasColumns };
    },
    close,
  };
}
