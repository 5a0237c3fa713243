export * from "./codes";
export { compareIntegers, findIntegers, rankDoubles } from "./compare";
export { calculateDoubles, divideSmallIntegers, roundDoubles, wholesToIntegers } from "./doubles";
export { addIntegers, divideIntegers, findOutside, multiplyIntegers, subtractIntegers } from "./integers";
export { readJsonMembers } from "./json";
export { blendCodes, blendLanes, repeatFirst } from "./lanes";
export { combineBytes, findByte } from "./logic";
export {
  calculateQuotients,
  integersToQuotients,
  keepFifteenDigits,
  recoverDecimals,
  roundAtPlaces,
  roundQuotients,
  shiftQuotients,
} from "./quotients";
export { replaceMatches } from "./regex/replace";
export { findFirstMatches, findGroups, layOutAutomaton, listMatches } from "./regex/search";
export { divideAsDoubles, divideToQuotients } from "./small-division";
export {
  countCharacters,
  findPositions,
  joinTexts,
  matchEnds,
  sliceTexts,
  splitTexts,
  takeCharacters,
} from "./substrings";
export { changeAsciiCase, compareTexts, findTexts, matchLike, readDigits } from "./text";
export { extractField, isOneDay, moveDates, truncateToClockUnit, truncateToDateUnit } from "./times";
export { createZone, dayOfRow, setOffsets, shiftZone } from "./zones";
