// Sends our own server damaged conversations. FUZZ_SEED and FUZZ_ROUNDS give other and longer runs.
import { afterAll, expect, test } from "vitest";
import { FrameReader } from "../../bindings/node/server/postgres/wire/frames.ts";
import { seeded } from "../support/random.ts";
import { connectClient, firstValue, int16, int32, message, rawClient, STARTUP, startServer } from "./support.ts";

const random = seeded(Number(process.env.FUZZ_SEED ?? 1));
const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 250);

const { server } = await startServer({ timeout: 2000 });
afterAll(() => server.close());

const several = (most, make) => Array.from({ length: random.below(most + 1) }, make);
const noise = (most) => Buffer.from(several(most, () => random.pick([0, 0, 1, 255, random.below(256)])));
const list = (most, make) => [several(most, make)].flatMap((items) => [int16(items.length), ...items.flat()]);
const name = () => random.pick(["", "", "a"]);
const value = () =>
  [
    random.pick([noise(20), noise(4), Buffer.alloc(8), Buffer.from(random.pick(["1", "{1,2}", "2023-12-19 +01"]))]),
  ].flatMap((bytes) => [int32(bytes.length), bytes]);
const sql = () =>
  random.pick([
    ...["select $1", "select $1", "select count(*) from events where dt = $1", "select country from events group by 1"],
    ...[
      "begin",
      "commit",
      "rollback",
      "savepoint a",
      "rollback to a",
      "show all",
      "set a.b = 1",
      "",
      "select current_user",
    ],
    ...[
      "declare a cursor with hold for select 1",
      "fetch 1 a",
      "move all a",
      "close a",
      "prepare a as select 1",
      "execute a",
    ],
    ...["deallocate a", "discard all"],
  ]);
const OIDS = [0, 0, 16, 20, 21, 25, 701, 1007, 1009, 1082, 1114, 1184, 1186, 1700, 2950, 114];
const formats = () => list(1, () => int16(random.below(2)));
const MESSAGES = [
  () => message("Q", sql()),
  () => message("P", name(), sql(), ...list(1, () => int32(random.pick(OIDS)))),
  () => message("B", name(), name(), ...formats(), ...list(1, value), ...formats()),
  () => message(random.pick("DC"), Buffer.from(random.pick("SP")), name()),
  () => message("E", name(), int32(random.below(3))),
  () => message(random.pick("SSSH")),
  () =>
    Buffer.concat([
      message("P", "", "select $1", int16(1), int32(random.pick(OIDS))),
      message("B", "", "", ...formats(), int16(1), ...value(), ...formats()),
      message("E", "", int32(0)),
      message("S"),
    ]),
];

/** Changes a byte, cuts the end off or adds noise. */
function damage(bytes) {
  const at = random.below(bytes.length);
  return random.pick([
    () => Buffer.from(bytes).fill(random.pick([0, 255, random.below(256)]), at, at + 1),
    () => bytes.subarray(0, at),
    () => Buffer.concat([bytes.subarray(0, at), noise(6), bytes.subarray(at)]),
  ])();
}

/** Gives every reply. The server must end the connection once we have, and never blame itself. */
async function repliesTo(raw, bytes) {
  raw.socket.write(bytes);
  const timer = setTimeout(() => raw.socket.end(), 60);
  const replies = [];
  for (let reply = await raw.next(); reply; reply = await raw.next()) replies.push(reply);
  clearTimeout(timer);
  const internal = replies.filter(({ code }) => code?.startsWith("XX")).map(({ body }) => body.toString());
  expect(internal, bytes.toString("hex")).toEqual([]);
  return replies;
}

test("messages are the same however their bytes are cut", () => {
  for (let round = 0; round < ROUNDS; round++) {
    const sent = several(6, () => message(random.pick("QPB"), noise(40)));
    const [bytes, frames, received] = [Buffer.concat(sent), new FrameReader(), []];
    for (let at = 0, end = 0; at < bytes.length; at = end) {
      end = at + 1 + random.below(12);
      frames.push(bytes.subarray(at, end));
      for (let next = frames.take(true, 100); next; next = frames.take(true, 100))
        received.push(message(next.type, next.payload.rest()));
    }
    expect(received).toEqual(sent);
  }
});

test(
  "no damaged login gets in",
  async () => {
    const first = message("p", "SCRAM-SHA-256", int32(11), Buffer.from("n,,n=,r=abc"));
    const login = [STARTUP, first, message("p", Buffer.from("c=biws,r=abc,p=AAAA")), message("Q", "select 1")];
    for (let round = 0; round < ROUNDS; round++) {
      const bytes = Buffer.concat(login.map((each) => (random.chance(0.4) ? damage(each) : each)));
      expect((await repliesTo(await rawClient(server.port), bytes)).map(({ type }) => type)).not.toContain("Z");
    }
  },
  200 * ROUNDS,
);

test(
  "no conversation harms the server or another connection",
  async () => {
    const witness = await connectClient(server);
    const seen = new Set();
    for (let round = 0; round < ROUNDS; round++) {
      const raw = await rawClient(server.port);
      await raw.logIn(server.password);
      const messages = several(30, () => random.pick(MESSAGES)()).map((each) => {
        if (random.chance(0.02)) return damage(each);
        // A true length lets the damage reach the fields.
        return random.chance(0.1)
          ? message(String.fromCharCode(each[0]), damage(Buffer.concat([each.subarray(5), noise(1), int16(0)])))
          : each;
      });
      for (const { type, code } of await repliesTo(raw, Buffer.concat([...messages, message("X")])))
        seen.add(code ?? type);
    }
    expect([...seen]).toEqual(expect.arrayContaining(["D", "t", "08P01", "22021", "25P02", "26000"]));
    expect(await firstValue(witness, "select count(*) from events")).toBe("80");
  },
  400 * ROUNDS,
);
