import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fileSource, reopenFile } from "../../bindings/node/file-source.ts";
import { listInputs } from "../../src/input/index.ts";
import { mockS3, s3Error } from "../support/mock-s3.ts";
import { temporaryFolder } from "../support/stores.ts";
import { readAll } from "./support.ts";

const valuesAt = async (url) => (await readAll(fileSource(url))).rows.flat();

test("lists every page though tokens need unescaping, and passes over a store", async () => {
  const files = Array.from({ length: 7 }, (_, n) => [`logs/r&d ${n}.csv`, `n\n${n}\n`]);
  await mockS3({ ...Object.fromEntries(files), "logs/store/versions/newest.tcm": "x", "logs/store/data/0.tcb": "x" });
  expect(await valuesAt("s3://bucket/logs")).toEqual([..."0123456"]);
  await expect(valuesAt("s3://bucket/logs/store")).rejects.toThrow("is a store");
});

test.each(["logs", "logs/a.csv"])("an object of %s that is overwritten is refused wherever it is read", async (key) => {
  const { objects } = await mockS3({ "logs/a.csv": "n\n1\n" });
  const [file] = await listInputs(fileSource(`s3://bucket/${key}`));
  objects.set("logs/a.csv", "n\n2\n");
  for (const opened of [file, await reopenFile(file)]) {
    await expect(readAll(opened)).rejects.toThrow("logs/a.csv was changed or replaced");
  }
});

test("a small object is fetched once", async () => {
  const { requests } = await mockS3({ "logs/a.jsonl": '{"n":1}', "logs/b.jsonl": '{"n":2}' });
  expect(await valuesAt("s3://bucket/logs/")).toEqual(["1", "2"]);
  expect(requests.length).toBe(3);
});

test("a Delta table is refused, and so is a partition of one", async () => {
  await mockS3({ "lake/_delta_log/0.json": "{}", "lake/dt=1/a.csv": "n\n1\n" });
  for (const key of ["", "lake", "lake/dt=1"]) await expect(valuesAt(`s3://bucket/${key}`)).rejects.toThrow("Delta");
});

test("RequestTimeout is tried again", async () => {
  let timeouts = 2;
  const intercept = ({ method }, response) =>
    method === "GET" && timeouts-- > 0 && s3Error(response, 400, "RequestTimeout");
  await mockS3({ "a.csv": "n\n1\n" }, intercept);
  expect(await valuesAt("s3://bucket/a.csv")).toEqual(["1"]);
});

test.each([
  [400, "ExpiredToken", "token has expired"],
  [403, "RequestTimeTooSkewed", "clock"],
])("%i %s is named as the cause", async (status, code, cause) => {
  await mockS3({}, (_, response) => s3Error(response, status, code));
  await expect(valuesAt("s3://bucket/a.csv")).rejects.toThrow(cause);
});

test("a profile's keys and a role's sign requests, and a missing profile is named", async () => {
  const assumed = `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLEKEY</AccessKeyId>
    <SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
    </Credentials></AssumeRoleResult></AssumeRoleResponse>`;
  const { requests } = await mockS3({ "a.csv": "n\n1\n" }, ({ method, headers }, response) =>
    method === "POST" ? response.end(assumed) : !headers.authorization && s3Error(response, 403, "AccessDenied"),
  );
  const config = join(temporaryFolder(), "config");
  writeFileSync(
    config,
    "[profile own]\naws_access_key_id=OWNKEY\naws_secret_access_key=s\n" +
      "[profile role]\nrole_arn=arn:aws:iam::123456789012:role/r\nsource_profile=own\nregion=us-east-1\n",
  );
  for (const name of ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]) vi.stubEnv(name, undefined);
  vi.stubEnv("AWS_CONFIG_FILE", config);
  vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", `${config}.none`);
  for (const profile of ["own", "role"]) {
    vi.stubEnv("AWS_PROFILE", profile);
    expect(await valuesAt("s3://bucket/a.csv")).toEqual(["1"]);
    expect(requests.at(-1).headers.authorization).toContain(`Credential=${profile.toUpperCase()}KEY/`);
  }
  vi.stubEnv("AWS_PROFILE", "other");
  await expect(valuesAt("s3://bucket/a.csv")).rejects.toThrow("No AWS profile or role gave keys");
});
