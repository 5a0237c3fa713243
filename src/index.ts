export { type ErrorCode, TriecubeError } from "./errors.ts";
