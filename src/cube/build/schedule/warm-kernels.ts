// The collector frees a kernel's scratch memory between any two tasks, and faulting it in again took an eighth of a
// build. So a thread holds on to the kernels of one kind of task for as long as such tasks follow each other.
import { idleReaderKernel } from "../../../input/index.ts";
import { buildModule } from "../../../kernel/generated/build.ts";
import { cubeModule } from "../../../kernel/generated/cube.ts";
import { dictionaryModule } from "../../../kernel/generated/dictionary.ts";

const KERNELS: Partial<Record<string, () => unknown[]>> = {
  extract: () => [idleReaderKernel(), buildModule.recent, dictionaryModule.recent, cubeModule.recent],
  prepare: () => [buildModule.recent, dictionaryModule.recent, cubeModule.recent],
  combine: () => [dictionaryModule.recent],
  number: () => [dictionaryModule.recent],
  route: () => [buildModule.recent],
  assemble: () => [buildModule.recent, cubeModule.recent],
};

/** Whoever holds these between two builds spares the second their memory's growth, and the collections that it prompts. */
export const kernelsOfBuilds = (): unknown[] => Object.values(KERNELS).flatMap((kernels) => kernels?.() ?? []);

const held: unknown[] = [];

/** Holds the kernels that tasks of a kind use, and lets go of all others. With no kind, it lets go of all. */
export function keepWarm(kind?: string): void {
  held.splice(0, held.length, ...((kind !== undefined && KERNELS[kind]?.()) || []));
}
