// Selecting, grouping and uniting, large enough to be cut into tasks, on the built package's real threads.
import { expect, test } from "vitest";
import { SharedKernel } from "../../../bindings/node/kernel-threads/shared-kernel.ts";
import { CellScope, sequence } from "../../../src/cube/cells/cell-scope.ts";
import { CellGrouping } from "../../../src/cube/cells/grouping.ts";
import { selectEach } from "../../../src/cube/cells/selection.ts";
import { atOnce } from "../../../src/cube/cells/steps.ts";
import { SetUnion } from "../../../src/cube/cells/union.ts";
import { cubeModule } from "../../../src/kernel/generated/cube.ts";
import { seeded } from "../../support/random.ts";

const SCRIPT = new URL("../../../dist/triecube-kernel-thread.js", import.meta.url);
const UNIVERSE = 300_000;
const RADIXES = { small: 3, byte: 200, pair: 700, wide: 70_000 };

const random = seeded(1);
const skewed = (limit) => random.below(1 + random.below(limit));
const inputs = [300_001, 5, 140_000].map((count) => ({
  count,
  ids: Uint32Array.from({ length: count }, () => skewed(UNIVERSE)),
  present: Uint8Array.from({ length: count }, () => Number(random.chance(0.9))),
  small: Uint8Array.from({ length: count }, () => skewed(RADIXES.small)),
  byte: Uint8Array.from({ length: count }, () => skewed(RADIXES.byte)),
  pair: Uint16Array.from({ length: count }, () => skewed(RADIXES.pair)),
  wide: Uint32Array.from({ length: count }, () => skewed(RADIXES.wide)),
}));

const CASES = [
  { keys: [], filters: {} },
  { keys: ["small"], filters: { pair: (code) => code !== 3 } },
  { keys: ["byte"], filters: { pair: (code) => code >= 100, small: (code) => code < 2 } },
  { keys: ["small", "pair"], filters: { wide: (code) => code % 3 > 0 } },
  { keys: ["wide", "pair"], filters: { byte: (code) => code > 130 } },
  { keys: ["byte"], filters: { pair: (code) => code === 259 } },
];

function expected({ keys, filters }) {
  const [sets, tests] = [new Map(), Object.entries(filters)];
  for (const input of inputs) {
    for (let row = 0; row < input.count; row++) {
      if (!tests.every(([name, passes]) => passes(input[name][row]))) continue;
      const key = keys.map((name) => input[name][row]).join();
      if (!sets.has(key)) sets.set(key, new Set());
      sets.get(key).add(input.present[row] ? input.ids[row] : null);
    }
  }
  return [...sets].map(([key, ids]) => `${key} ${ids.size - ids.has(null)} ${ids.has(null)}`).sort();
}

function group(scope, lists, keys, columnOf) {
  const columns = keys.map((name) => ({
    radix: RADIXES[name],
    parts: lists.map(({ cells }, i) => ({ codes: columnOf(name, i), map: scope.put(sequence(RADIXES[name])), cells })),
  }));
  const grouping = atOnce(CellGrouping.of(scope, lists, columns));
  const union = atOnce(SetUnion.of(scope, grouping.feeds, grouping.count));
  return { union, count: grouping.count, keys: columns.map((column) => grouping.valuesOf(column)) };
}

function linesOf({ kernel }, { keys, count }, { entries }) {
  const [codes, sets] = [keys.map(({ pointer }) => kernel.u32(pointer, count)), kernel.u32(entries, 2 * count)];
  const line = (_, i) => `${codes.map((column) => column[i])} ${sets[2 * i + 1]} ${(sets[2 * i] & 1) === 1}`;
  return Array.from({ length: count }, line).sort();
}

/** The answer from the rows, and then from cells that have one more key. */
function answers(scope, { keys, filters }, members) {
  const tests = (input) =>
    Object.entries(filters).map(([name, passes]) => ({
      codes: scope.putCodes(input[name]),
      allowed: Uint8Array.from(sequence(RADIXES[name]), passes),
    }));
  const selecting = selectEach(
    scope,
    inputs.map((input) => ({ count: input.count, tests: tests(input) })),
  );
  const lists = atOnce(selecting).map((list) => ({ ...list, ofRows: true }));
  const rows = inputs.map(({ ids, present }) => ({ data: scope.putCodes(ids), extra: scope.putCodes(present) }));
  const ofRows = (name, i) => scope.putCodes(inputs[i][name]);
  const unite = ({ union }, sets, members) => atOnce(union.unite(scope, sets, { universe: UNIVERSE, members }));

  const direct = group(scope, lists, keys, ofRows);
  const cells = group(scope, lists, [...keys, "wide"], ofRows);
  const sets = [{ data: { pointer: unite(cells, rows, true).entries, width: 8 } }];
  const rolled = group(scope, [{ cells: 0, count: cells.count }], keys, (name) => cells.keys[keys.indexOf(name)]);
  return [linesOf(scope, direct, unite(direct, rows, members)), linesOf(scope, rolled, unite(rolled, sets, members))];
}

test("any number of threads count what a Set does", async () => {
  const kernels = [cubeModule.instantiate(), new SharedKernel(SCRIPT, 2), new SharedKernel(SCRIPT, 3)];
  for (const one of CASES) {
    const lines = expected(one).join("\n");
    for (const kernel of kernels) {
      for (const members of [false, true]) {
        for (const found of new CellScope(kernel).briefly((scope) => answers(scope, one, members)))
          expect(found.join("\n") === lines, `${one.keys} ${Object.keys(one.filters)} ${members}`).toBe(true);
      }
    }
  }
  await Promise.all(kernels.map(({ threads }) => threads?.close()));
}, 60_000);

test("another thread takes tasks, also in memory that has grown since, and a task's failure is thrown", async () => {
  const kernel = new SharedKernel(SCRIPT, 2);
  const block = kernel.allocate(2 ** 22);
  // A thread marks a set in its own bitset, which shows who did the task.
  const [id, flats] = [kernel.put(Uint32Array.of(0)), kernel.allocateZeroed(2 * 8192)];
  const [entry, cursors] = [Uint32Array.of(id, 1), Uint32Array.of(kernel.allocate(2 ** 15))].map((data) =>
    kernel.put(data),
  );
  const task = [
    ["clearBytes", block, 2 ** 22],
    ["markSets", entry, entry + 8, flats, 1, 256, cursors],
  ];
  while (kernel.bytes[flats + 8192] === 0) kernel.threads.run(new Array(16).fill(task));

  const grown = kernel.allocate(2 ** 26);
  const parts = Array.from({ length: 64 }, (_, i) => grown + i * 2 ** 20);
  expect(
    kernel.threads.run(
      parts.map((at, i) => [
        ["keepAll", at, 2 ** 23 - i],
        ["countKept", at, 2 ** 17],
      ]),
    ),
  ).toEqual(parts.map((_, i) => 2 ** 23 - i));
  expect(() => kernel.threads.run([task, [["clearBytes", 2 ** 31, 8]], task])).toThrow(WebAssembly.RuntimeError);
  expect(kernel.threads.run([[["countKept", grown, 1]]])).toEqual([64]);
  await kernel.threads.close();
}, 60_000);
