import { defineConfig } from "vitest/config";

/** A suite that needs more than Node and npm is named by its files' suffix, as in `name.data.test.ts`. */
const SUITES = ["data", "s3", "browser", "runtimes", "interchange", "native", "spark", "clients", "kafka"];

// No test, or process that it starts, may ask the machine for its cloud role.
process.env.AWS_EC2_METADATA_DISABLED = "true";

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
