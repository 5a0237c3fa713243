// Scans, expressions and operators share one memory, so that a batch passes between them with no copy.

export * from "../execute/index";
export * from "../expression/index";
export { allocate, allocateZeroed, release, resize } from "../memory";
export * from "../rows/decode";
export * from "../rows/filter";
export * from "../rows/listed";
export { encodeNumberPage } from "../rows/numbers";
export { presenceToBits } from "../rows/presence";
export { encodeStream, streamBounds } from "../rows/stream";
export * from "../vector/convert";
export * from "../vector/gather";
