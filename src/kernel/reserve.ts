import type { Kernel, MemoryExports } from "./kernel.ts";

const PAGE_BYTES = 65_536;
/** Growing to less than this prompts no collection, and more is left for the kernel to ask for. */
const RESERVED = { least: 2 ** 25, most: 2 ** 28 };

/** Grows a kernel's memory ahead of large work. Pages cost nothing until they are touched, while each growth can start a full collection. */
export function reserveMemory(kernel: Kernel<MemoryExports>, bytes: number): void {
  const wanted = Math.min(bytes, RESERVED.most);
  if (wanted < Math.max(RESERVED.least, 2 * kernel.bytes.length)) return;
  kernel.exports.memory.grow(Math.ceil((wanted - kernel.bytes.length) / PAGE_BYTES));
}
