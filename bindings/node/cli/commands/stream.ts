import { readFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import { type BadMessage, open, type StreamCommit, type StreamSource } from "../../../../src/database/index.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import { failedOperation } from "../../../../src/store/file-errors.ts";
import { counted, formatCount } from "../../../../src/values/units.ts";
import { BadRowsLog } from "../../bad-rows-log.ts";
import { openStore } from "../../open-store.ts";
import { interruptible } from "../interrupt.ts";
import { type ModelFlags, toModelOptions, withModelOptions } from "../model-file.ts";
import { memoryOption, parseDuration, parseNames } from "../options.ts";
import { allowBadRowsFile } from "../output/bad-rows.ts";
import { note, showStatus } from "../output/terminal.ts";
import { allowStore } from "../places.ts";
import { noteModel } from "./build.ts";

interface KafkaFlags {
  tls?: boolean;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  sasl?: "plain" | "scram-sha-256" | "scram-sha-512" | "oauthbearer";
}

interface StreamFlags extends ModelFlags, KafkaFlags {
  every?: number;
  untilCaughtUp?: boolean;
  from?: "earliest" | "latest";
  skipExpired?: boolean;
  format?: "jsonl" | "csv";
  badRows?: string;
  memory?: number;
}

/** A log gets a line now and then, since it cannot be redrawn. */
const LOG_INTERVAL_MS = 5000;
const SHOWN_ROWS = 3;

function secret(name: string): string {
  const value = process.env[`TRIECUBE_KAFKA_${name}`];
  if (value) return value;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `--sasl takes its credentials from the environment. Set TRIECUBE_KAFKA_${name}.`,
  );
}

async function openTopic(url: string, { tls, tlsCa, tlsCert, tlsKey, sasl }: KafkaFlags): Promise<StreamSource> {
  if (!/^kafka:/i.test(url)) {
    throw new TriecubeError(
      "INVALID_ARGUMENT",
      `A stream reads - for standard input, or kafka://host:port/topic. To follow a file, pipe it: tail -n +1 -F FILE | triecube stream STORE -`,
    );
  }
  const read = async (path?: string) =>
    path && readFile(path).catch((error) => Promise.reject(failedOperation("read", path, error)));
  const [ca, cert, key] = await Promise.all([tlsCa, tlsCert, tlsKey].map(read));
  const credentials = () =>
    sasl === "oauthbearer"
      ? { token: secret("TOKEN") }
      : { username: secret("USERNAME"), password: secret("PASSWORD") };
  return (await import("../../kafka/source.ts")).kafkaSource(url, {
    tls: ca || cert || key ? { ca, cert, key } : tls,
    sasl: sasl && { mechanism: sasl.toUpperCase() as Uppercase<typeof sasl>, ...credentials() },
  });
}

/** Shows the rate and the lag: on a terminal after each commit, and in a log after the first and then now and then. */
function showCommits(): (commit: StreamCommit) => void {
  let shown = { time: performance.now(), rows: 0, isFirst: true };
  return ({ totalRows, badRowCount, lag }) => {
    const time = performance.now();
    const { isTTY, columns } = process.stderr;
    if (totalRows === 0 || (!isTTY && !shown.isFirst && time - shown.time < LOG_INTERVAL_MS)) return;
    const rate = `${formatCount((1000 * (totalRows - shown.rows)) / (time - shown.time))} rows/s`;
    const parts = [
      counted(totalRows, "row"),
      rate,
      lag !== undefined && `lag ${counted(lag, "message")}`,
      badRowCount > 0 && counted(badRowCount, "bad row"),
    ];
    const line = `Committed ${parts.filter(Boolean).join(", ")}`;
    if (isTTY) showStatus(columns ? line.slice(0, columns - 1) : line);
    else note(line);
    shown = { time, rows: totalRows, isFirst: false };
  };
}

/** Adds bad rows to their file, and shows the first few. */
function keepBadRows(log: BadRowsLog): (rows: BadMessage[]) => Promise<void> {
  let shown = 0;
  return async (rows) => {
    await log.add(rows);
    if (shown === 0) note(`Bad rows go to ${log.path}:`);
    for (const { line, partition, offset, column, reason } of rows.slice(0, Math.max(0, SHOWN_ROWS - shown))) {
      const place = line === undefined ? `partition ${partition}, offset ${offset}` : `line ${line}`;
      note(`  ${place}${column === undefined ? "" : `, column ${column}`}: ${reason}`);
    }
    shown += rows.length;
  };
}

async function stream(
  place: string,
  from: string,
  { tls, tlsCa, tlsCert, tlsKey, sasl, badRows, ...flags }: StreamFlags,
): Promise<void> {
  const start = performance.now();
  await allowBadRowsFile(badRows);
  const source = from === "-" ? process.stdin : await openTopic(from, { tls, tlsCa, tlsCert, tlsKey, sasl });
  const database = await open(await openStore(allowStore(place)), { memory: flags.memory });
  const log = new BadRowsLog(badRows);
  const options = { ...(await toModelOptions(flags)), onModel: noteModel, onNotice: note };
  const { cube, rows, commits, badRowCount } = await interruptible((signal) =>
    database.stream(source, { ...options, signal, onCommit: showCommits(), onBadRows: keepBadRows(log) }),
  );
  const seconds = (performance.now() - start) / 1000;
  const speed = `${seconds.toFixed(1)} s, ${formatCount(rows / seconds)} rows/s`;
  note(
    cube === null
      ? "Streamed no rows."
      : `Streamed ${counted(rows, "row")} into cube ${cube} in ${counted(commits, "commit")} (${speed}).`,
  );
  if (badRowCount > 0) note(`Left out ${counted(badRowCount, "bad row")}, written to ${log.path}.`);
  // A pipe that is still open would keep the process alive.
  if (from === "-") process.stdin.destroy();
}

export function addStreamCommand(program: Command): void {
  const command = program
    .command("stream")
    .summary("add rows from a pipe or Kafka as they come")
    .description("Adds rows to a cube as they come, in a commit every second. Ctrl-C or SIGTERM commits what it has.")
    .argument("<store>", "a folder, which is made if need be, or an s3:// URL")
    .argument("<source>", "- for JSON Lines or CSV on standard input, or kafka://host:port/topic")
    .option("--every <time>", "the time between commits, such as 200ms or 1m (default: 1s)", parseDuration)
    .option("--bad-rows <file>", "the file that bad rows are added to (default: a new one in the working folder)")
    .addOption(memoryOption())
    .optionsGroup("Reading rows:")
    .addOption(new Option("--format <format>", "how rows are spelled (default: detected)").choices(["jsonl", "csv"]))
    .option("--columns <names>", "the fields of CSV that has no header, with commas between them", parseNames)
    .option("--delimiter <character>", "the CSV delimiter, such as ; or \\t")
    .addOption(
      new Option("--quoting <style>", "how CSV spells a quote (default: double)").choices([
        "double",
        "backslash",
        "none",
        "escaped",
      ]),
    )
    .option("--encoding <name>", "the text encoding, such as gbk or windows-1252 (default: utf-8)")
    .addOption(new Option("--date-order <order>", "how to read 03/04/2026").choices(["dmy", "mdy", "ymd"]))
    .addOption(new Option("--decimal-mark <mark>", "how to read 1,234").choices([".", ","]))
    .optionsGroup("Kafka:")
    .option("--until-caught-up", "stop after what the topic held at the start")
    .addOption(
      new Option("--from <end>", "where to begin in a topic that is new to the cube (default: earliest)").choices([
        "earliest",
        "latest",
      ]),
    )
    .option("--skip-expired", "go on although messages expired before they were read")
    .option("--tls", "connect with TLS")
    .option("--tls-ca <file>", "trust these certificate authorities")
    .option("--tls-cert <file>", "the client's certificate")
    .option("--tls-key <file>", "its private key")
    .addOption(
      new Option("--sasl <mechanism>", "log in with TRIECUBE_KAFKA_USERNAME and _PASSWORD, or _TOKEN").choices([
        "plain",
        "scram-sha-256",
        "scram-sha-512",
        "oauthbearer",
      ]),
    );
  withModelOptions(command).action(stream);
}
