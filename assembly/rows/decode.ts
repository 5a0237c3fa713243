// What it takes to read a page. Both the cube's kernel and the queries' have it.
export { decodeNumberPage } from "./numbers";
export { bitsToPresence } from "./presence";
export { decodeStream } from "./stream";
