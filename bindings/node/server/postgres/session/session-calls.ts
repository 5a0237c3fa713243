// Puts the connection's own values into a query, as literals.
import type { QueryStatement, SessionCall } from "../statements/statement.ts";
import type { Parameter } from "../values/types.ts";
import { decodeText } from "../wire/payload.ts";
import type { Session } from "./session.ts";
import { SERVER_VERSION, unknownSetting } from "./settings.ts";

/** In either format. */
const isTrue = (text = ""): boolean => text === "\u0001" || /^(t|true|on|yes|1)$/i.test(text);

function answerCall({ identity, transaction }: Session, name: string, args: string[]): string | undefined {
  switch (name) {
    case "version":
      return `PostgreSQL ${SERVER_VERSION} (triecube)`;
    case "current_schema":
      return "public";
    case "current_database":
    case "current_catalog":
      return identity.database;
    case "set_config":
      transaction.set(args[0], args[1], isTrue(args[2]));
      return transaction.setting(args[0]);
    case "current_setting": {
      const value = transaction.setting(args[0]);
      if (value === undefined && !isTrue(args[1])) throw unknownSetting(args[0]);
      return value;
    }
    default:
      return identity.user;
  }
}

/** Without `parameters` the query is only to be described, so no call is made and any text will do. */
export function sqlOf(session: Session, { parts }: QueryStatement, parameters?: Parameter[]): string {
  const textOf = (arg: SessionCall["args"][number]): string =>
    typeof arg === "string" ? arg : decodeText(parameters?.[arg.parameter - 1]?.bytes ?? new Uint8Array());
  const literal = ({ name, args }: SessionCall): string => {
    if (name === "pg_backend_pid") return `(${session.identity.pid})`;
    if (!parameters && args.length > 0) {
      // A parameter must stay in sight, to be counted.
      const mentions = args.flatMap((arg) => (typeof arg === "string" ? [] : ` || $${arg.parameter}::text`));
      return `(''::text${mentions.join("")})`;
    }
    const value = answerCall(session, name, args.map(textOf));
    return `(${value === undefined ? "null" : `'${value.replaceAll("'", "''")}'`}::text)`;
  };
  return parts.map((part) => (typeof part === "string" ? part : literal(part))).join("");
}
