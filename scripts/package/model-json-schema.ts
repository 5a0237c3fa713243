// The JSON Schema that gives editors completion in model files.
import { toJsonSchema } from "@valibot/to-json-schema";
import { MODEL_SHAPE } from "../../src/cube/model/shape.ts";

export const MODEL_JSON_SCHEMA = { title: "triecube model", ...toJsonSchema(MODEL_SHAPE) };
