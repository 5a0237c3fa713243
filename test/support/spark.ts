import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";

export const SPARK_VERSION = "4.3.0";
export const DRIVER = resolve("bindings/spark/triecube_spark.py");

const ENVIRONMENT = resolve(".cache/spark");
const PYTHON = `${ENVIRONMENT}/bin/python`;

/** Where Spark is. PyPI's pyspark, which holds all of it, is installed the first time. */
function sparkHome() {
  if (!existsSync(`${ENVIRONMENT}/bin/spark-submit`)) {
    execFileSync("python3", ["-m", "venv", ENVIRONMENT], { stdio: "inherit" });
    execFileSync(PYTHON, ["-m", "pip", "install", "--quiet", `pyspark==${SPARK_VERSION}`], { stdio: "inherit" });
  }
  return execFileSync(PYTHON, [`${ENVIRONMENT}/bin/find_spark_home.py`], { encoding: "utf8" }).trim();
}

/** Runs a script on two executor processes of one core each, all on 127.0.0.1. */
export async function sparkSubmit(script, args, { conf = {}, env = {}, megabytes = 1024 } = {}) {
  const home = sparkHome();
  const settings = {
    "spark.ui.enabled": false,
    "spark.driver.host": "127.0.0.1",
    "spark.executor.memory": `${megabytes}m`,
    "spark.scheduler.minRegisteredResourcesRatio": 1,
    "spark.cores.max": 2,
    ...conf,
  };
  const options = Object.entries(settings).flatMap(([name, value]) => ["--conf", `${name}=${value}`]);
  const submit = spawn(
    `${home}/bin/spark-submit`,
    ["--master", `local-cluster[2,1,${megabytes}]`, ...options, script, ...args],
    {
      env: { ...process.env, SPARK_HOME: home, SPARK_LOCAL_IP: "127.0.0.1", PYSPARK_PYTHON: PYTHON, ...env },
    },
  );
  const [output, log, [status]] = await Promise.all([text(submit.stdout), text(submit.stderr), once(submit, "exit")]);
  return { status, output, log };
}
