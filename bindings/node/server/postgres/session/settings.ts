// What SET changes and SHOW shows.
import { MAX_SETTING_LENGTH, MAX_SETTINGS } from "../../limits.ts";
import { postgresError } from "../errors.ts";

/** The version of PostgreSQL that answers for the catalog. Clients choose their catalog queries by it. */
export const SERVER_VERSION = "19.0";

/** Gives a value as it is kept, or nothing if it is not allowed. */
type Rule = [check: (value: string) => string | undefined, allowed: string];

interface Setting {
  name: string;
  initial: string;
  /** Without one, it cannot change. */
  rule?: Rule;
}

const MS_PER: Record<string, number> = { ms: 1, s: 1000, min: 60_000, h: 3_600_000, d: 86_400_000 };
/** The longest that a timer can wait. */
const MAX_MS = 2 ** 31 - 1;

export function settingMilliseconds(text: string): number | undefined {
  const [, number, unit = "ms"] = /^\s*(\d+(?:\.\d+)?)\s*(ms|s|min|h|d)?\s*$/.exec(text) ?? [];
  const milliseconds = Math.ceil(Number(number) * MS_PER[unit]);
  return milliseconds <= MAX_MS ? milliseconds : undefined;
}

/** In the largest unit that is exact. */
export function durationText(milliseconds: number): string {
  const [unit, size] = Object.entries(MS_PER).findLast(([, size]) => milliseconds % size === 0) ?? ["ms", 1];
  return milliseconds === 0 ? "0" : `${milliseconds / size}${unit}`;
}

const ANY: Rule = [(value) => value, "any value"];
const only = (pattern: RegExp, kept: string): Rule => [(value) => (pattern.test(value) ? kept : undefined), kept];
const DURATION: Rule = [
  (value) => {
    const milliseconds = settingMilliseconds(value);
    return milliseconds === undefined ? undefined : durationText(milliseconds);
  },
  "a time such as 30s, or 0",
];
const ISOLATION: Rule = [
  (value) => /^(read (un)?committed|repeatable read|serializable)$/.exec(value.toLowerCase())?.[0],
  "an isolation level",
];
/** Drivers turn it off as a matter of course, and it stays on. */
const ALWAYS_ON = only(/^/, "on");

const fixed = (name: string, initial: string): Setting => ({ name, initial });
const changing = (name: string, initial: string, rule = ANY): Setting => ({ name, initial, rule });

/** The client is told of these at its login and when they change. */
const REPORTED = [
  changing("application_name", ""),
  // SQL_ASCII asks for the bytes as they are.
  changing("client_encoding", "UTF8", only(/^'?(utf[-_]?8|unicode|sql_ascii)'?$/i, "UTF8")),
  changing("DateStyle", "ISO, MDY", only(/^(\s*(iso|mdy|dmy|ymd)\s*,?)+$/i, "ISO, MDY")),
  changing("default_transaction_read_only", "on", ALWAYS_ON),
  changing("IntervalStyle", "postgres", only(/^postgres$/i, "postgres")),
  changing("search_path", '"$user", public'),
  changing("session_authorization", ""),
  changing("standard_conforming_strings", "on", only(/^(on|true|yes|1)$/i, "on")),
  changing("TimeZone", "UTC"),
  fixed("in_hot_standby", "off"),
  fixed("integer_datetimes", "on"),
  fixed("is_superuser", "off"),
  fixed("server_encoding", "UTF8"),
  fixed("server_version", SERVER_VERSION),
];

/** Clients set these, and they have no effect here. */
const INERT = {
  bytea_output: "hex",
  check_function_bodies: "on",
  client_min_messages: "notice",
  cursor_tuple_fraction: "0.1",
  default_transaction_deferrable: "off",
  enable_hashjoin: "on",
  enable_nestloop: "on",
  enable_seqscan: "on",
  escape_string_warning: "on",
  extra_float_digits: "1",
  geqo: "on",
  jit: "off",
  lc_messages: "C",
  lc_monetary: "C",
  lc_numeric: "C",
  lc_time: "C",
  lock_timeout: "0",
  max_parallel_workers_per_gather: "0",
  plan_cache_mode: "auto",
  role: "none",
  row_security: "on",
  synchronize_seqscans: "on",
  synchronous_commit: "on",
  transaction_deferrable: "off",
  transaction_timeout: "0",
  work_mem: "4MB",
  idle_in_transaction_session_timeout: "0",
  idle_session_timeout: "0",
  xmloption: "content",
};

const SETTINGS = new Map(
  [
    ...REPORTED,
    ...Object.entries(INERT).map(([name, initial]) => changing(name, initial)),
    changing("statement_timeout", "0", DURATION),
    changing("default_transaction_isolation", "read committed", ISOLATION),
    changing("transaction_isolation", "read committed", ISOLATION),
    changing("transaction_read_only", "on", ALWAYS_ON),
    fixed("lc_collate", "C"),
    fixed("max_identifier_length", "63"),
    fixed("max_index_keys", "32"),
    fixed("server_version_num", `${Number.parseInt(SERVER_VERSION, 10)}0000`),
  ].map((setting) => [setting.name.toLowerCase(), setting]),
);

export const REPORTED_NAMES = REPORTED.map(({ name }) => name);
export const SETTING_NAMES = [...SETTINGS.keys()].sort();

/** Whether a connection has its own value of a setting. The catalog answers for PostgreSQL's others. */
export const isSessionSetting = (name: string): boolean => SETTINGS.has(name.toLowerCase()) || name.includes(".");

export const spellingOf = (name: string): string => SETTINGS.get(name.toLowerCase())?.name ?? name;

export const unknownSetting = (name: string): Error =>
  postgresError("undefined_object", `There is no setting ${JSON.stringify(name)}.`);

/** The values of all settings. It never changes, so a savepoint keeps one as it is. */
export class Settings {
  readonly #values: ReadonlyMap<string, string>;

  constructor(values: ReadonlyMap<string, string> = new Map()) {
    this.#values = values;
  }

  get(name: string): string | undefined {
    const key = name.toLowerCase();
    return this.#values.get(key) ?? SETTINGS.get(key)?.initial;
  }

  /** A name with a dot in it is the client's own, and takes any value. */
  with(name: string, value: string): Settings {
    const key = name.toLowerCase();
    const setting = SETTINGS.get(key) ?? (key.includes(".") ? changing(key, "") : undefined);
    if (!setting) throw unknownSetting(name);
    if (!setting.rule) throw postgresError("cant_change_runtime_param", `${setting.name} cannot be changed.`);
    if (
      key.length + value.length > MAX_SETTING_LENGTH ||
      (!this.#values.has(key) && this.#values.size >= MAX_SETTINGS)
    ) {
      const message = `A connection may have ${MAX_SETTINGS} settings of up to ${MAX_SETTING_LENGTH} characters.`;
      throw postgresError("program_limit_exceeded", message);
    }
    const [check, allowed] = setting.rule;
    const kept = check(value);
    if (kept !== undefined) return new Settings(new Map(this.#values).set(key, kept));
    throw postgresError(
      "invalid_parameter_value",
      `${setting.name} cannot be ${JSON.stringify(value)}. Give ${allowed}.`,
    );
  }
}
