import { type CubeState, listedDictionaries } from "../../../../src/database/state/cube-state.ts";
import { MISSING } from "../../../../src/dictionary/trie/trie.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import { GlobalDictionary, type GlobalKeyType } from "../../../../src/global-dictionary/global-dictionary.ts";
import { Snapshots } from "../../../../src/store/snapshots.ts";
import { suggestion } from "../../../../src/values/names.ts";
import { counted, formatCount } from "../../../../src/values/units.ts";
import { openStore } from "../../open-store.ts";
import { type OutputOptions, printBatches } from "../output/results.ts";
import { note } from "../output/terminal.ts";
import { allowStore, requireStore } from "../places.ts";
import { nameOf, readTextPieces } from "../text-file.ts";

type AnyDictionary = GlobalDictionary<GlobalKeyType>;
type Key = string | bigint | number;

/** Each batch that is added is one commit. */
const BATCH_CHARACTERS = 1 << 25;

/** The lines of a file, in batches. */
async function* readLines(file: string): AsyncGenerator<string[]> {
  const linesOf = (whole: string): string[] => whole.replace(/(\r\n?|\n)$/, "").split(/\r\n?|\n/);
  let text = "";
  for await (const more of readTextPieces(file)) {
    const end = text.length < BATCH_CHARACTERS ? 0 : more.lastIndexOf("\n") + 1;
    if (end > 0) yield linesOf(text + more.slice(0, end));
    text = end > 0 ? more.slice(end) : text + more;
  }
  if (text !== "") yield linesOf(text);
}

/** What a line spells, or `undefined` if it is not of the type. */
function parseKey(line: string, type: GlobalKeyType | "id"): Key | undefined {
  if (type === "text") return line;
  if (type === "integer") return /^\s*-?\d+\s*$/.test(line) ? BigInt(line) : undefined;
  return (type === "id" ? /^\s*\d+\s*$/.test(line) : !Number.isNaN(Number(line))) ? Number(line) : undefined;
}

/** The keys on the lines that are not blank, in batches. An id is below `idCount`. */
async function* readKeys(file = "-", type: GlobalKeyType | "id", idCount = 0): AsyncGenerator<Key[]> {
  let number = 0;
  for await (const lines of readLines(file)) {
    const keys: Key[] = [];
    for (const line of lines) {
      number++;
      if (line.trim() === "") continue;
      const key = parseKey(line, type);
      if (key === undefined || (type === "id" && Number(key) >= idCount)) {
        const advice = key === undefined ? "Give one a line." : `The dictionary's ids are below ${idCount}.`;
        const message = `${nameOf(file)}, line ${number}: ${JSON.stringify(line)} is no ${type}. ${advice}`;
        throw new TriecubeError("INVALID_INPUT", message);
      }
      keys.push(key);
    }
    yield keys;
  }
}

async function openExisting(place: string, name: string): Promise<AnyDictionary> {
  const store = await openStore(requireStore(place));
  const dictionaries = listedDictionaries(await new Snapshots<CubeState>(store).newest());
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
  for await (const values of readKeys(file, dictionary.type)) await dictionary.add(values as string[]);
  note(
    `Dictionary ${name} gained ${counted(dictionary.size - before, "value")}, and holds ${formatCount(dictionary.size)}.`,
  );
}

export async function encode(place: string, name: string, file: string | undefined, output: OutputOptions) {
  const dictionary = await openExisting(place, name);
  async function* batches() {
    for await (const values of readKeys(file, dictionary.type)) {
      yield { values, ids: await dictionary.encode(values as string[]) };
    }
  }
  await printPairs(dictionary, batches(), output);
}

export async function decode(place: string, name: string, file: string | undefined, output: OutputOptions) {
  const dictionary = await openExisting(place, name);
  async function* batches() {
    for await (const ids of readKeys(file, "id", dictionary.size) as AsyncIterable<number[]>) {
      yield { values: await dictionary.decode(ids), ids };
    }
  }
  await printPairs(dictionary, batches(), output);
}

export async function exportAll(place: string, name: string, output: OutputOptions): Promise<void> {
  const dictionary = await openExisting(place, name);
  await printPairs(dictionary, dictionary.entries(), output);
}
