import type { Backend } from "./protocol.ts";
import { asksServer, server } from "./server.ts";
import { workers } from "./workers.ts";

export const backend: Backend = asksServer ? server : workers;
