import { createReadStream } from "node:fs";
import { MISSING } from "../../../../src/dictionary/trie.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import { GlobalDictionary, type GlobalKeyType } from "../../../../src/global-dictionary/global-dictionary.ts";
import { counted, formatCount } from "../../../../src/output/units.ts";
import { Snapshots } from "../../../../src/store/snapshots.ts";
import { suggestion } from "../../../../src/values/names.ts";
import { openStore } from "../../open-store.ts";
import { type OutputOptions, printBatches } from "../output/results.ts";
import { note } from "../output/terminal.ts";
import { allowStore, requireStore } from "../places.ts";

type AnyDictionary = GlobalDictionary<GlobalKeyType>;
type Key = string | bigint | number;

/** Each batch that is added is one commit. */
const BATCH_CHARACTERS = 1 << 25;

/** The lines of a file or of standard input, in batches. `place` names a line for a message. */
async function* readLines(file = "-"): AsyncGenerator<{ lines: string[]; place: (index: number) => string }> {
  const name = file === "-" ? "standard input" : file;
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let [text, read] = ["", 0];
  const batchOf = (whole: string) => {
    const [lines, first] = [whole.replace(/\r?\n$/, "").split(/\r?\n/), read + 1];
    read += lines.length;
    return { lines, place: (index: number) => `${name}, line ${first + index}` };
  };
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      const more = decoder.decode(chunk, { stream: true });
      const end = text.length < BATCH_CHARACTERS ? 0 : more.lastIndexOf("\n") + 1;
      if (end > 0) yield batchOf(text + more.slice(0, end));
      text = end > 0 ? more.slice(end) : text + more;
    }
    text += decoder.decode();
  } catch (cause) {
    throw new TriecubeError("INVALID_INPUT", `Cannot read ${name}: ${(cause as Error).message}`, { cause });
  }
  if (text !== "") yield batchOf(text);
}

async function* readValues(file: string | undefined, type: GlobalKeyType | "id"): AsyncGenerator<Key[]> {
  for await (const { lines, place } of readLines(file)) {
    const parse = (line: string, index: number): Key => {
      if (type === "integer" && /^-?\d+$/.test(line)) return BigInt(line);
      if (type === "id" && /^\d+$/.test(line)) return Number(line);
      if (type === "double" && line.trim() !== "" && !Number.isNaN(Number(line))) return Number(line);
      throw new TriecubeError(
        "INVALID_INPUT",
        `${place(index)}: ${JSON.stringify(line)} is no ${type}. Give one a line.`,
      );
    };
    yield type === "text" ? lines : lines.map(parse);
  }
}

async function openExisting(place: string, name: string): Promise<AnyDictionary> {
  const store = await openStore(requireStore(place));
  const { dictionaries } = await new Snapshots(store).newest();
  if (dictionaries.has(name)) return GlobalDictionary.open<GlobalKeyType>(store, name);
  const help = suggestion(name, dictionaries.keys()) || " triecube info lists those that it holds.";
  throw new TriecubeError("NOT_FOUND", `${place} holds no dictionary ${JSON.stringify(name)}.${help}`);
}

function printPairs(
  { type }: AnyDictionary,
  batches: AsyncIterable<{ values: Key[]; ids: ArrayLike<number> }>,
  output: OutputOptions,
): Promise<void> {
  async function* rows() {
    for await (const { values, ids } of batches) {
      yield values.map((value, i) => ({ value, id: ids[i] === MISSING ? null : ids[i] }));
    }
  }
  return printBatches(
    [
      { name: "value", type },
      { name: "id", type: "integer" },
    ],
    rows(),
    output,
  );
}

export async function add(place: string, name: string, file: string | undefined): Promise<void> {
  const dictionary = await GlobalDictionary.open<GlobalKeyType>(await openStore(allowStore(place)), name);
  const before = dictionary.size;
  for await (const values of readValues(file, dictionary.type)) await dictionary.add(values as string[]);
  note(
    `Dictionary ${name} gained ${counted(dictionary.size - before, "value")}, and holds ${formatCount(dictionary.size)}.`,
  );
}

export async function encode(place: string, name: string, file: string | undefined, output: OutputOptions) {
  const dictionary = await openExisting(place, name);
  async function* batches() {
    for await (const values of readValues(file, dictionary.type)) {
      yield { values, ids: await dictionary.encode(values as string[]) };
    }
  }
  await printPairs(dictionary, batches(), output);
}

export async function decode(place: string, name: string, file: string | undefined, output: OutputOptions) {
  const dictionary = await openExisting(place, name);
  async function* batches() {
    for await (const ids of readValues(file, "id") as AsyncIterable<number[]>) {
      yield { values: await dictionary.decode(ids), ids };
    }
  }
  await printPairs(dictionary, batches(), output);
}

export async function exportAll(place: string, name: string, output: OutputOptions): Promise<void> {
  const dictionary = await openExisting(place, name);
  await printPairs(dictionary, dictionary.entries(), output);
}
