export * from "./accumulate";
export * from "./funnel";
export * from "./join";
export * from "./numbering";
export * from "./pairs";
export { finishQuotientSums, sumQuotients } from "./quotient-sums";
export * from "./sort";
export * from "./top";
export * from "./window";
