import { defineConfig } from "vitest/config";

/** A suite that needs more than Node and npm is named by its files' suffix, as in `name.data.test.ts`. */
const SUITES = ["data", "s3", "browser", "runtimes", "interchange", "native", "spark"];

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["**/node_modules/**", ...SUITES.map((suite) => `**/*.${suite}.test.ts`)],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      ...SUITES.map((suite) => ({
        test: { name: suite, include: [`test/**/*.${suite}.test.ts`], testTimeout: 300_000, hookTimeout: 300_000 },
      })),
    ],
  },
});
