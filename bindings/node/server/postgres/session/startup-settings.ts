import { durationText, Settings } from "./settings.ts";

/** What a startup message holds besides settings. */
const NOT_SETTINGS = ["user", "database", "options", "replication"];
/** `-c name=value` or `--name=value`, in which a backslash escapes a space. */
const OPTION = /(?:^|\s)(?:-c\s*|--)([\w.-]+)=((?:\\.|[^\s\\])*)/gs;

/** The settings that a connection starts with, and that RESET goes back to. */
export function startupSettings(parameters: Map<string, string>, timeout: number): Settings {
  const options = Array.from((parameters.get("options") ?? "").matchAll(OPTION), ([, name, value]) => [
    name.replaceAll("-", "_"),
    value.replace(/\\(.)/gs, "$1"),
  ]);
  return [
    ["statement_timeout", durationText(timeout)],
    ["session_authorization", parameters.get("user") as string],
    ...options,
    ...[...parameters].filter(([name]) => !NOT_SETTINGS.includes(name)),
  ].reduce((settings, [name, value]) => settings.with(name, value), new Settings());
}
