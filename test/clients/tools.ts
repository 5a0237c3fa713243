// Installs the clients, once, outside the clone.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "triecube-clients");
const JDBC_VERSION = "42.7.15";

export const HERE = resolve("test/clients");

/** Runs a program that must succeed, and gives what it printed. */
export function run(program, args, { env = {}, cwd = HERE } = {}): Promise<string> {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 };
  return new Promise((done, fail) =>
    execFile(program, args, options, (error, stdout) =>
      error ? fail(new Error(`${error.message}\n${stdout}`)) : done(stdout),
    ),
  );
}

/** A folder that `fill` has filled. It is filled again when `inputs` change. */
async function cached(name, inputs, fill) {
  const folder = join(CACHE, `${name}-${createHash("sha256").update(inputs).digest("hex").slice(0, 12)}`);
  if (existsSync(join(folder, "installed"))) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await fill(folder);
  writeFileSync(join(folder, "installed"), "");
  return folder;
}

/** uv installs Superset's many packages several times as fast as pip does. */
async function installPython(folder, requirements) {
  await run("python3", ["-m", "venv", folder]);
  await run(join(folder, "bin/pip"), ["install", "--quiet", "uv"]);
  await run(join(folder, "bin/uv"), [
    "pip",
    "install",
    "--quiet",
    "--compile-bytecode",
    "-p",
    folder,
    "-r",
    requirements,
  ]);
}

export async function python() {
  const requirements = join(HERE, "python/requirements.txt");
  return join(
    await cached("python", readFileSync(requirements), (folder) => installPython(folder, requirements)),
    "bin/python",
  );
}

/** With no telemetry, and with its own state in `home`. */
export const supersetEnv = (home) => ({
  SUPERSET_HOME: home,
  SUPERSET_SECRET_KEY: "only-for-tests-on-this-machine-0123456789",
  SCARF_ANALYTICS: "false",
});

/** Its Python, and the folder of a Superset that is set up and has the user `admin`. */
export async function superset() {
  const requirements = join(HERE, "python/superset-requirements.txt");
  const folder = await cached("superset", readFileSync(requirements), async (folder) => {
    await installPython(folder, requirements);
    const admin = ["username", "firstname", "lastname", "password"].flatMap((name) => [`--${name}`, "admin"]);
    for (const args of [
      ["db", "upgrade"],
      ["fab", "create-admin", ...admin, "--email", "admin@example.test"],
      ["init"],
    ]) {
      await run(join(folder, "bin/superset"), args, { env: supersetEnv(join(folder, "home")), cwd: folder });
    }
  });
  return { python: join(folder, "bin/python"), home: join(folder, "home") };
}

export async function jdbcDriver() {
  const artifact = `org.postgresql:postgresql:${JDBC_VERSION}`;
  const copy = (folder) =>
    run("mvn", ["-q", "dependency:copy", `-Dartifact=${artifact}`, `-DoutputDirectory=${folder}`], { cwd: folder });
  return join(await cached("jdbc", artifact, copy), `postgresql-${JDBC_VERSION}.jar`);
}

export async function pgxProgram() {
  const cwd = join(HERE, "go");
  const sources = ["go.mod", "main.go"].map((file) => readFileSync(join(cwd, file))).join();
  return join(
    await cached("pgx", sources, (folder) =>
      run("go", ["build", "-buildvcs=false", "-o", join(folder, "client")], { cwd }),
    ),
    "client",
  );
}
