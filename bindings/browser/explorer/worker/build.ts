// Looks at a user's files, and builds them into a cube of this browser. A build that does not commit leaves nothing.
import { type BuildOptions, type BuildReport, open } from "../../../../src/database/index.ts";
import { chooseModel } from "../../../../src/database/load/choose-model.ts";
import { type InputFile, inputOptionsOf, openInput } from "../../../../src/input/index.ts";
import { blobFile } from "../../../../src/input/source/list-inputs.ts";
import { versionsAmong } from "../../../../src/store/layout.ts";
import type { Store } from "../../../../src/store/store.ts";
import { typeName } from "../../../../src/values/type-names.ts";
import { indexedDbStore } from "../../indexed-db-store.ts";
import type { BuildRequest, ChosenFile, Inspection, ReadSettings } from "../backend/protocol.ts";
import { deleteStore, deleteStores, exclusively, findBrowserCube, newStore } from "./browser-cubes.ts";

const inputsOf = (files: ChosenFile[]): InputFile[] =>
  files.map(({ file, path }) => ({
    ...blobFile(file, path),
    name: path,
    folder: path.includes("/") ? path.split("/")[0] : undefined,
  }));

/** The inferred model, and every column with some of its values. */
export async function inspect(files: ChosenFile[], settings: ReadSettings): Promise<Inspection> {
  const options = inputOptionsOf(settings);
  const input = await openInput(inputsOf(files), options);
  try {
    const { choice } = await chooseModel(input, undefined, options, true);
    const { columns } = await input.sample();
    return {
      model: choice.model,
      columns: [
        ...columns.map(({ name, type, examples }) => ({ name, type: typeName(type), examples })),
        ...input.rare.map((name) => ({ name, type: "a rare key", examples: [] })),
      ],
      unreadable: input.unreadable,
    };
  } finally {
    await input.close();
  }
}

async function buildIn(store: Store, files: ChosenFile[], options: BuildOptions): Promise<BuildReport> {
  const database = await open(store);
  try {
    const report = await database.build(inputsOf(files), options);
    // The rows are committed whether or not this works, and the next sweep tries again.
    await database.vacuum({ keep: 0 }).catch(() => {});
    return report;
  } finally {
    await database.close();
  }
}

/** It deletes a failed build's files itself, since a vacuum must first write, which a full disk refuses. */
async function append(name: string, files: ChosenFile[], options: BuildOptions): Promise<BuildReport> {
  const store = indexedDbStore(name);
  const writes: Promise<{ path: string }[]>[] = [];
  const create: Store["create"] = (path, parts) => {
    const written = store.create(path, parts);
    writes.push(written.then((isNew) => (isNew ? [{ path }] : [])).catch(() => []));
    return written;
  };
  try {
    return await buildIn({ ...store, create }, files, { ...options, append: true });
  } catch (error) {
    const created = (await Promise.all(writes)).flat();
    if (versionsAmong(created).length === 0) for (const { path } of created) await store.delete(path);
    throw error;
  }
}

export function build(request: BuildRequest, control: Pick<BuildOptions, "signal" | "onProgress">) {
  const { name, files, model, replace } = request;
  const { zone, ...settings } = { ...request.settings, ...control };
  const work = async (): Promise<BuildReport> => {
    const held = replace ? undefined : await findBrowserCube(name);
    if (held) return append(held.store, files, settings);
    const store = await newStore(name);
    const options = { ...settings, zone, ...(model ? { model } : { cube: name }) };
    const report = await buildIn(indexedDbStore(store), files, options).catch(async (error) => {
      await deleteStore(store);
      throw error;
    });
    if (replace) await deleteStores(name, store);
    return report;
  };
  return exclusively(name, work, control.signal);
}
