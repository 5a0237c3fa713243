import { type Remote, wrap } from "comlink";
import type { Engine } from "./engine.ts";

/** The Worker's functions. */
export const engine: Remote<Engine> = wrap<Engine>(
  new Worker(new URL("engine.js", import.meta.url), { type: "module" }),
);
