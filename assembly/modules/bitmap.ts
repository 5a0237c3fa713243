export { allocate, allocateZeroed, release } from "../memory";
export { countCohorts } from "../roaring/cohorts";
export { decode, decodeLoose } from "../roaring/decode";
export { encodeRange, encodeValues } from "../roaring/encode";
export { combine, joinTouchingRuns } from "../roaring/pair";
export { uniteAll } from "../roaring/union";
export { hadTouchingRuns, validate, validatedLength } from "../roaring/validate";
export { countWindows } from "../roaring/window";
export { resultAddress, resultLength } from "../roaring/writer";
