import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { serve } from "./static-server.ts";

const NOBODY = 65534;
const STARTUP_TRIES = 600;

/** The folder of PostgreSQL's programs: the one that `PG_BIN` names, or the system's, which apt installs if need be. */
export function postgresPrograms(): string {
  const find = () =>
    process.env.PG_BIN ?? spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim() ?? "";
  if (existsSync(join(find(), "initdb"))) return find();
  try {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    for (const args of [["update"], ["install", "-y", "postgresql"]])
      execFileSync("apt-get", ["-qq", ...args], { env });
  } catch (cause) {
    throw new Error("Install PostgreSQL, or set PG_BIN to the folder that holds its initdb.", { cause });
  }
  return find();
}

/** Starts a PostgreSQL of our own on 127.0.0.1, with the user and database `postgres`. `settings` are `name=value`. */
export async function startPostgres(password: string, settings: string[] = []) {
  const programs = postgresPrograms();
  const folder = mkdtempSync(join(tmpdir(), "triecube-postgres-"));
  // PostgreSQL refuses to run as root.
  const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const [data, passwordFile, options] = [join(folder, "data"), join(folder, "password"), { ...owner, cwd: folder }];
  writeFileSync(passwordFile, password);
  const layout = ["-U", "postgres", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C", "--no-sync"];
  execFileSync(join(programs, "initdb"), [...layout, "--pwfile", passwordFile, data], options);

  const placeholder = await serve(() => {});
  const port = Number(new URL(placeholder.url).port);
  await placeholder.close();
  const all = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    `port=${port}`,
    "fsync=off",
    "TimeZone=UTC",
    ...settings,
  ];
  const args = ["-D", data, ...all.flatMap((setting) => ["-c", setting])];
  const server = spawn(join(programs, "postgres"), args, { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  const stop = async () => {
    server.kill("SIGQUIT");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  const isReady = () => spawnSync(join(programs, "pg_isready"), ["-h", "127.0.0.1", "-p", String(port)]).status === 0;
  for (let tries = 0; !isReady(); tries++) {
    if (server.exitCode !== null || tries === STARTUP_TRIES) {
      await stop();
      throw new Error(`PostgreSQL did not start on port ${port}.`);
    }
    await setTimeout(100);
  }
  const env = {
    PGHOST: "127.0.0.1",
    PGPORT: String(port),
    PGUSER: "postgres",
    PGDATABASE: "postgres",
    PGPASSWORD: password,
  };
  return { port, env, psql: join(programs, "psql"), stop };
}
