// The smallest cube that can be checked: a count, kept both in the manifest and in a file that each commit replaces.
import { BlockWriter, readBlocks } from "../../src/store/blocks.ts";
import { Snapshots } from "../../src/store/snapshots.ts";

export async function stageCount(store, count) {
  const writer = new BlockWriter();
  const ref = writer.add(Uint32Array.of(count));
  return { cubes: new Map([["counter", { count, parts: [{ file: await writer.save(store, "data"), ref }] }]]) };
}

export async function countIn(store, snapshot) {
  const cube = snapshot.cubes.get("counter");
  if (!cube) return 0;
  const [block] = await readBlocks(store, cube.parts[0].file, [cube.parts[0].ref]);
  return new DataView(block.buffer, block.byteOffset).getUint32(0, true);
}

export const readCount = (store) => new Snapshots(store).read((snapshot) => countIn(store, snapshot));

export async function increment(store, times = 1) {
  const snapshots = new Snapshots(store);
  for (let i = 0; i < times; i++) {
    await snapshots.commit("increment", async (base) => stageCount(store, (await countIn(store, base)) + 1));
  }
}
