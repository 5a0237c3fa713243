// Opens each input of a source, and each file of an archive, as a member of one table.
import { inParallel } from "../../store/in-parallel.ts";
import { folderColumns } from "../batch/column-names.ts";
import type { Part } from "../batch/reading.ts";
import type { Split } from "../batch/split.ts";
import { openParts } from "../formats/detect.ts";
import { chooseOptions } from "../source/input-options.ts";
import { type InputOptions, isFile, type OpenedInput } from "../source/inputs.ts";

export interface Member {
  part: Part;
  /** All of it. */
  whole: Split;
}

/** Files are opened so many at a time, which hides a remote store's delay. */
const OPENED_AT_ONCE = 16;

async function membersOf(input: OpenedInput, index: number, given: InputOptions): Promise<Member[]> {
  const options = await chooseOptions(input.options, given);
  const { size = 0, version, location } = isFile(input) ? input : {};
  return (await openParts(input, options)).map((part) => {
    const { layout, repeatable, entry, name = input.name, bytes = size } = part;
    const file = { location: part.isPortable ? location : undefined, size, version };
    return { part, whole: { input: index, entry, name, ...file, repeatable, bytes, layout, options } };
  });
}

export async function closeMembers(members: Member[]): Promise<void> {
  await Promise.all(members.map(({ part }) => part.close?.()));
}

/** Empty files have no member. */
export async function openMembers(inputs: OpenedInput[], options: InputOptions): Promise<Member[]> {
  const opened: Member[][] = [];
  try {
    const open = async ([index, input]: [number, OpenedInput]) => {
      opened[index] = await membersOf(input, index, options);
    };
    await inParallel(inputs.entries(), open, OPENED_AT_ONCE);
  } catch (error) {
    await closeMembers(opened.flat());
    throw error;
  }
  return opened.flat();
}

export const folderNames = ({ name, layout }: Split): string[] =>
  folderColumns(name, layout.columns).map(([column]) => column);

/** At most `count` items, evenly spaced from the first to the last. */
export function spreadOver<Item>(items: Item[], count: number): Item[] {
  if (items.length <= count) return items;
  return Array.from(
    { length: count },
    (_, index) => items[Math.round((index * (items.length - 1)) / Math.max(1, count - 1))],
  );
}
