// What the cube's script and its ES module hold.
export * from "../../src/database/index.ts";
export * from "../../src/index.ts";
export * from "./index.ts";
