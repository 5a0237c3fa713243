import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { AwsClient } from "aws4fetch";
import { serve } from "./static-server.ts";

const PREFIX = fileURLToPath(new URL("../../.cache/minio", import.meta.url));
const BUCKET = "triecube-test";
const STARTUP_TRIES = 600;

/** The program that `MINIO` names, or conda-forge's, which micromamba installs the first time. */
function minioProgram() {
  const program = process.env.MINIO ?? join(PREFIX, "bin", "minio");
  if (existsSync(program)) return program;
  try {
    execFileSync("micromamba", ["create", "-qy", "-p", PREFIX, "-c", "conda-forge", "minio-server"], {
      stdio: "inherit",
    });
  } catch (cause) {
    throw new Error("Cannot install MinIO. Install micromamba, or set MINIO to the path of a minio program.", {
      cause,
    });
  }
  return program;
}

async function freeAddress() {
  const { url, close } = await serve(() => {});
  await close();
  return new URL(url).host;
}

/** Starts MinIO on 127.0.0.1 with one bucket. `options` suits `s3Store`, and `env` a child process. */
export async function startMinio() {
  const program = minioProgram();
  const folder = mkdtempSync(join(tmpdir(), "triecube-minio-"));
  const address = await freeAddress();
  const options = { endpoint: `http://${address}`, accessKeyId: "triecube", secretAccessKey: randomUUID() };
  const settings = { MINIO_ROOT_USER: options.accessKeyId, MINIO_ROOT_PASSWORD: options.secretAccessKey };
  const server = spawn(
    program,
    ["server", "--quiet", "--address", address, "--certs-dir", join(folder, "certs"), join(folder, "data")],
    {
      env: { HOME: folder, MINIO_BROWSER: "off", MINIO_UPDATE: "off", ...settings },
      stdio: "ignore",
    },
  );
  const exited = once(server, "exit");
  const stop = async () => {
    server.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };

  const client = new AwsClient({ ...options, service: "s3", region: "us-east-1", retries: 0 });
  const makeBucket = () => client.fetch(`${options.endpoint}/${BUCKET}`, { method: "PUT" }).catch(() => undefined);
  for (let tries = 0; !(await makeBucket())?.ok; tries++) {
    if (server.exitCode !== null || tries === STARTUP_TRIES) {
      await stop();
      throw new Error(`${program} did not start on ${address}.`);
    }
    await setTimeout(100);
  }
  const env = {
    AWS_ENDPOINT_URL_S3: options.endpoint,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: options.accessKeyId,
    AWS_SECRET_ACCESS_KEY: options.secretAccessKey,
    AWS_SESSION_TOKEN: "",
  };
  return { endpoint: options.endpoint, options, env, newStoreUrl: () => `s3://${BUCKET}/${randomUUID()}`, stop };
}
