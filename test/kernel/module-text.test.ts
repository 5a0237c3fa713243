import { expect, test } from "vitest";
import { moduleFromText, moduleToText } from "../../src/kernel/module-text.ts";

test("every byte comes back from text that needs no escape in a string literal", () => {
  const bytes = Uint8Array.from({ length: 512 }, (_, i) => (i < 256 ? i : i * 37));
  const text = moduleToText(bytes);
  expect(text).toMatch(/^[#-[\]-~]+$/);
  expect(moduleFromText(text)).toEqual(bytes);
});
