import { TriecubeError } from "../../errors.ts";
import { folderColumns, matchColumns } from "../batch/column-names.ts";
import type { Part } from "../batch/reading.ts";
import type { ReadRequest, Split, SplitReader } from "../batch/split.ts";
import { openPart } from "../formats/detect.ts";
import { type InputOptions, isFile, type OpenedInput, type Source } from "../source/inputs.ts";
import { listInputs } from "../source/list-inputs.ts";
import { tableName } from "../source/table-name.ts";
import { mayGrow, splitReader } from "./read.ts";
import { emptyColumn, type Sample, sampleInput } from "./sample.ts";

/** A source as one table. */
export interface InputTable {
  /** What `tableName` makes of the first file or folder. */
  name: string | undefined;
  /** What messages call the input that gave the columns. */
  label: string;
  /** The flat columns of the first input, then those of its folders. */
  columns: string[];
  /** Its columns that cannot be read. */
  nested: string[];
  /** Whether later rows may bring more columns, as JSON and objects can. */
  columnsMayGrow: boolean;
  /** The stored size, if every input has one. */
  bytes: number | undefined;
  /** What the runtime offers a build, such as workers. */
  host?: unknown;
  /** Looks at the first rows, and consumes nothing. */
  sample(): Promise<Sample>;
  /** Parts of about `targetBytes` each, where the input can be cut, in order, for `slots` readers at once. */
  splits(targetBytes: number, slots?: number): Split[];
  read(split: Split, request: ReadRequest): SplitReader;
  /** Cancels the streams that have not been read. */
  close(): Promise<void>;
}

interface Member {
  part: Part;
  /** All of the input. */
  whole: Split;
}

/** Files are opened so many at a time, which hides a remote store's delay. */
const OPENED_AT_ONCE = 16;

function checkOptions({ encoding, delimiter, dateOrder, decimalMark }: InputOptions): void {
  const refuse = (name: string, value: unknown, expected: string) => {
    throw new TriecubeError("INVALID_ARGUMENT", `The ${name} ${JSON.stringify(value)} is not ${expected}.`);
  };
  if (delimiter !== undefined && !/^[^"\r\n\0\x80-\uffff]$/.test(delimiter)) {
    refuse("delimiter", delimiter, "one ASCII character other than a quote or a line break");
  }
  if (dateOrder !== undefined && !/^(dmy|mdy|ymd)$/.test(dateOrder)) refuse("date order", dateOrder, "dmy, mdy or ymd");
  if (decimalMark !== undefined && !/^[.,]$/.test(decimalMark)) refuse("decimal mark", decimalMark, `"." or ","`);
  try {
    new TextDecoder(encoding);
  } catch {
    refuse("encoding", encoding, "one that this runtime knows, such as utf-8, gbk, shift_jis or windows-1252");
  }
}

async function openMember(input: OpenedInput, index: number, given: InputOptions): Promise<Member | undefined> {
  const options: InputOptions = {
    encoding: input.options?.encoding ?? given.encoding,
    delimiter: (input.options?.delimiter ?? given.delimiter)?.replace(/^\\t$/, "\t"),
    dateOrder: input.options?.dateOrder ?? given.dateOrder,
    decimalMark: input.options?.decimalMark ?? given.decimalMark,
    ifAmbiguous: input.options?.ifAmbiguous ?? given.ifAmbiguous,
  };
  checkOptions(options);
  checkOptions(options.ifAmbiguous ?? {});
  const part = await openPart(input, options);
  if (!part) return undefined;
  const { layout, repeatable, isPortable } = part;
  const file = isFile(input) ? input : undefined;
  const size = file?.size ?? 0;
  const location = isPortable ? file?.location : undefined;
  return {
    part,
    whole: {
      input: index,
      name: input.name,
      location,
      version: file?.version,
      repeatable,
      bytes: size,
      size,
      layout,
      options,
    },
  };
}

function nameOf(input: OpenedInput): string | undefined {
  if (input.folder) return tableName(`${input.folder}/`);
  return isFile(input) && !/^input( \d+)?$/.test(input.name) ? tableName(input.name) : undefined;
}

function columnsOf({ name, layout }: Split): string[] {
  return [...layout.columns, ...folderColumns(name, layout.columns).map(([column]) => column)];
}

/** Samples the first input that has rows. */
async function sampleMembers(members: Member[], names: string[], bytes: number | undefined): Promise<Sample> {
  const counts = members.map(({ part }) => ("rows" in part.layout ? part.layout.rows : undefined));
  const total = counts.reduce((sum, rows) => (sum === undefined || rows === undefined ? undefined : sum + rows), 0);
  let firstFault: Sample["fault"];
  for (const { part, whole } of members) {
    if (!mayGrow(part.layout) && matchColumns(names, columnsOf(whole)).includes(-1)) continue;
    const { rows, columns, bytes: read, fault } = await sampleInput(whole, part.feed, names);
    firstFault ??= fault;
    if (rows)
      return { rows, columns, estimatedRows: total ?? (bytes && read ? Math.round((rows * bytes) / read) : undefined) };
  }
  return { rows: 0, estimatedRows: 0, columns: names.map(emptyColumn), fault: firstFault };
}

/** Finds the format and the columns of each of a source's inputs. Empty files among others are passed over. */
export async function openInput(source: Source, options: InputOptions = {}): Promise<InputTable> {
  const inputs = await listInputs(source);
  const opened: (Member | undefined)[] = [];
  const close = async () => void (await Promise.all(opened.map((member) => member?.part.close?.())));
  for (let start = 0; start < inputs.length; start += OPENED_AT_ONCE) {
    const group = inputs.slice(start, start + OPENED_AT_ONCE);
    const results = await Promise.allSettled(group.map((input, index) => openMember(input, start + index, options)));
    opened.push(...results.map((result) => (result.status === "fulfilled" ? result.value : undefined)));
    const failed = results.find((result) => result.status === "rejected");
    if (failed) throw await close().then(() => failed.reason);
  }
  const members = opened.filter((member) => member !== undefined);
  if (!inputs.length) throw new TriecubeError("INVALID_ARGUMENT", "The source names no file. Give at least one.");
  const first = members.find(({ part }) => part.layout.columns.length) ?? members[0];
  if (!first) {
    const subject = inputs.length === 1 ? `${inputs[0].name} is` : "Every input is";
    throw new TriecubeError("INVALID_INPUT", `${subject} empty: there is not even a header. Check the export.`);
  }

  const columns = columnsOf(first.whole);
  const bytes = inputs.every(isFile) ? inputs.reduce((total, file) => total + file.size, 0) : undefined;
  let sample: Promise<Sample> | undefined;
  return {
    name: nameOf(inputs[first.whole.input]),
    label: first.whole.name,
    columns,
    nested: first.part.layout.nested,
    columnsMayGrow: mayGrow(first.part.layout),
    bytes,
    host: inputs.find((input) => input.host)?.host,
    sample() {
      sample ??= sampleMembers(members, columns, bytes);
      return sample;
    },
    splits: (targetBytes, slots = 1) =>
      members.flatMap(
        ({ part, whole }) => part.divide?.(targetBytes, slots).map((piece) => ({ ...whole, ...piece })) ?? whole,
      ),
    read: (split, request) => splitReader(split, (opened[split.input] as Member).part.feed, request),
    close,
  };
}
