export * from "./accumulate";
export * from "./funnel";
export * from "./join";
export * from "./numbering";
export * from "./pairs";
export * from "./sort";
export * from "./top";
export * from "./window";
