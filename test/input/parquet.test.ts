import { vi } from "vitest";
import { parquetCases } from "./parquet-cases.ts";

vi.stubEnv("TRIECUBE_NATIVE", "0");
parquetCases();
