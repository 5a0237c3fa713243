import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { Bitmap } from "../../src/bitmap/bitmap.ts";
import { seeded } from "../support/random.ts";
import { expectMembers, mixedValues, SHAPES } from "./shapes.ts";

const VERSION = "1.3.0";

test("Java's RoaringBitmap reads our bytes, and we read its bytes", () => {
  const folder = mkdtempSync(join(tmpdir(), "triecube-java-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const artifact = `-Dartifact=org.roaringbitmap:RoaringBitmap:${VERSION}`;
  execFileSync("mvn", ["-B", "-q", "dependency:copy", artifact, `-DoutputDirectory=${folder}`], { cwd: folder });

  const random = seeded(12);
  const mixed = () => Bitmap.from(mixedValues(random));
  const bitmaps = [
    ...Object.values(SHAPES).map((shape) => Bitmap.from(shape(random))),
    ...["union", "intersection", "difference", "symmetricDifference"].flatMap((name) =>
      Array.from({ length: 5 }, () => mixed()[name](mixed())),
    ),
    Bitmap.union([mixed(), mixed(), mixed()]),
    Bitmap.range(2 ** 32 - 500_000, 2 ** 32),
    Bitmap.from(Array.from({ length: 200_000 }, random.uint32)),
  ];
  const files = bitmaps.map((_, i) => join(folder, `${i}.roaring`));
  for (const [i, file] of files.entries()) writeFileSync(file, bitmaps[i].toBytes());
  const program = fileURLToPath(new URL("java/RoundTrip.java", import.meta.url));
  execFileSync("java", ["-cp", join(folder, `RoaringBitmap-${VERSION}.jar`), program, ...files]);

  for (const [i, file] of files.entries()) {
    expectMembers(bitmaps[i], new Uint32Array(new Uint8Array(readFileSync(`${file}.members`)).buffer), file);
    expect(Bitmap.fromBytes(readFileSync(`${file}.java`)).equals(bitmaps[i]), file).toBe(true);
  }
});
