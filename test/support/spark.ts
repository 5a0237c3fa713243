import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { pythonEnvironment } from "./python.ts";

export const SPARK_VERSION = "4.3.0";
export const DRIVER = resolve("bindings/spark/triecube_spark.py");

/** Runs a script on two executor processes of one core each, all on 127.0.0.1. */
export async function sparkSubmit(script, args, { conf = {}, env = {}, megabytes = 1024 } = {}) {
  // PyPI's pyspark holds all of Spark.
  const bin = pythonEnvironment(`pyspark==${SPARK_VERSION}`);
  const home = execFileSync(`${bin}/python`, [`${bin}/find_spark_home.py`], { encoding: "utf8" }).trim();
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
      env: { ...process.env, SPARK_HOME: home, SPARK_LOCAL_IP: "127.0.0.1", PYSPARK_PYTHON: `${bin}/python`, ...env },
    },
  );
  const [output, log, [status]] = await Promise.all([text(submit.stdout), text(submit.stderr), once(submit, "exit")]);
  return { status, output, log };
}
