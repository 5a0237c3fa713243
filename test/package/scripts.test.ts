import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("the libraries' script starts, and runs its kernels", () => {
  const triecube = new Function(`${readFileSync("dist/triecube.min.js", "utf8")}; return triecube`)();
  expect(triecube.Bitmap64.from([1n, 2n ** 40n, 1n]).size).toBe(2);
  expect(triecube.Dictionary.from(["b", "a"]).idOf("b")).toBe(1);
});
