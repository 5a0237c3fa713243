// A query leaves out second copies of a file, as an append does.
import { type InputFile, isFile, type OpenedInput } from "../../input/index.ts";
import { hashFile } from "../../input/table/fingerprint.ts";
import { checksum } from "../../kernel/checksum.ts";
import { inParallel } from "../../store/in-parallel.ts";
import { track } from "../load/fingerprints.ts";
import { zippedTwins } from "../load/repeats/zipped-twins.ts";

const TAIL_BYTES = 4096;

/** From the cheapest on. Each is asked only of files that are alike in those before it. */
const TRAITS: ((file: InputFile) => unknown)[] = [
  (file) => file.size,
  (file) => JSON.stringify([track(file, []).request.context, file.options]),
  async (file) => {
    const length = Math.min(file.size, TAIL_BYTES);
    return length && checksum(await file.read({ offset: file.size - length, length }));
  },
  async (file) => (await hashFile(file, { context: "", lengths: [] })).hash,
];

async function laterCopies(files: InputFile[], [trait, ...rest] = TRAITS): Promise<InputFile[]> {
  if (!trait || files.length < 2) return files.slice(1);
  const values = await inParallel(files, async (file) => trait(file));
  const alike = new Map<unknown, InputFile[]>(values.map((value) => [value, []]));
  for (const [index, file] of files.entries()) alike.get(values[index])?.push(file);
  return (await inParallel([...alike.values()], (group) => laterCopies(group, rest))).flat();
}

export async function distinctInputs(inputs: OpenedInput[]): Promise<OpenedInput[]> {
  const twins = new Set(await zippedTwins(inputs));
  const rest = [...new Set(inputs)].filter((input) => !twins.has(input));
  const copies = new Set<OpenedInput>(await laterCopies(rest.filter(isFile)));
  return rest.filter((input) => !copies.has(input));
}
