import type { PageBackend } from "./protocol.ts";
import { asksServer, server } from "./server.ts";
import { workers } from "./workers.ts";

export const backend: PageBackend = asksServer ? server : workers;
