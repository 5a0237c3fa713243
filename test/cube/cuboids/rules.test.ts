import { expect, test } from "vitest";
import { planCube } from "../../../src/database/index.ts";
import { refusal } from "../../support/daily-log.ts";
import { seeded } from "../../support/random.ts";

const modelOf = (dimensions, groups, cuboids = undefined) => ({
  name: "t",
  time: null,
  dimensions: [...dimensions],
  groups,
  cuboids,
});
const listed = async (model) =>
  (await planCube(undefined, { model })).cuboids.map(({ dimensions }) => dimensions.join(""));

test.each([
  ["SDLMABFIG", [{ mandatory: ["S"], hierarchies: [[..."MAB"]], joints: [[..."FIG"]] }], 32],
  [
    "DLMABFIG",
    [
      { mandatory: ["D"], joints: [[..."LMAB"]] },
      { includes: [..."DLMAB"], mandatory: ["D"], hierarchies: [[..."MAB"]] },
    ],
    22,
  ],
  ["ABCDEFGHIJK", [{ mandatory: ["A"], hierarchies: [[..."BCD"], [..."EFG"], [..."HIJ"]] }], 128],
  ["ABCD", undefined, 15],
])("the rules on %s allow the known number of cuboids", async (dimensions, groups, count) => {
  const cuboids = await listed(modelOf(dimensions, groups));
  expect(new Set(cuboids).size).toBe(count);
  expect(cuboids).toHaveLength(count);
  expect(cuboids[0]).toBe(dimensions);
});

test("the cuboids listed are the subsets that keep a group's rules", async () => {
  const random = seeded(3);
  const all = [..."ABCDEFGH"];
  const subsets = Array.from({ length: 255 }, (_, i) => all.filter((_, bit) => ((i + 1) >> bit) & 1));
  for (let round = 0; round < 40; round++) {
    const roles = all.map(() => random.below(5));
    const [left, mandatory, hierarchy, joint, free] = [0, 1, 2, 3, 4].map((role) =>
      all.filter((_, i) => roles[i] === role),
    );
    hierarchy.reverse();
    const maxDimensions = 1 + random.below(4);
    const keeps = (subset) => {
      const [ofLeft, ofMandatory, levels, ofJoint, ofFree] = [left, mandatory, hierarchy, joint, free].map((names) =>
        names.filter((name) => subset.includes(name)),
      );
      return (
        ofLeft.length === 0 &&
        ofMandatory.length === mandatory.length &&
        levels.every((name, i) => name === hierarchy[i]) &&
        [0, joint.length].includes(ofJoint.length) &&
        Math.sign(levels.length) + Math.sign(ofJoint.length) + ofFree.length <= maxDimensions
      );
    };
    const group = {
      includes: all.filter((name) => !left.includes(name)),
      mandatory,
      hierarchies: [hierarchy],
      joints: [joint],
      maxDimensions,
    };
    const expected = new Set(["ABCDEFGH", "AH", ...subsets.filter(keeps).map((subset) => subset.join(""))]);
    expect(new Set(await listed(modelOf(all, [group], [["H", "A"]])))).toEqual(expected);
  }
});

test.each([
  [{ includes: ["A"], mandatory: ["B"] }, ["groups[0].mandatory", '"B"', "includes"]],
  [{ mandatory: ["A"], joints: [["A", "B"]] }, ["groups[0].joints[0]", '"A"', "mandatory"]],
  [
    {
      hierarchies: [
        ["A", "B"],
        ["B", "A"],
      ],
    },
    ["groups[0].hierarchies[1]", '"B"', "hierarchies[0]"],
  ],
  [{ hierarchies: [["A", "B"]], joints: [["B", "C"]] }, ["groups[0].joints[0]", '"B"', "hierarchies[0]"]],
])("contradictory rules are refused with the reason", async (group, parts) => {
  await expect(listed(modelOf("ABC", [group]))).rejects.toMatchObject(refusal("INVALID_MODEL", ...parts));
});

test("63 dimensions can be listed under a cap, and are refused at once without one", async () => {
  const dimensions = Array.from({ length: 63 }, (_, i) => `d${i}`);
  expect(await listed(modelOf(dimensions, [{ maxDimensions: 2 }]))).toHaveLength(1 + 63 + (63 * 62) / 2);
  await expect(listed(modelOf(dimensions))).rejects.toMatchObject(refusal("LIMIT", "groups"));
});
