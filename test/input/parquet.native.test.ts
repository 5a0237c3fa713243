import { expect, test } from "vitest";
import { nativeDecoder } from "../../bindings/node/native-parquet.ts";
import { parquetCases } from "./parquet-cases.ts";
import { publicParquetCases } from "./public-parquet-cases.ts";

test("the addon is built", () => {
  expect(nativeDecoder("events.parquet")).toBeTypeOf("function");
});

parquetCases();
publicParquetCases();
