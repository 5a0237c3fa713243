"""Runs `triecube build` with its tasks on Spark's executors.

    spark-submit triecube_spark.py <store> <file>... [options of triecube build]

triecube plans the build and commits it. This driver only carries lines of text: tasks from the coordinator to the
executors, and their outcomes back. Spark schedules and retries them.
"""

import json
import socket
import subprocess
import sys
from pathlib import Path

from pyspark import SparkConf, SparkContext

# Many small tasks share a process, as starting one takes longer than they do.
PARTITIONS_PER_CORE = 16


def command_of(spark):
    """How to start triecube, here and on every executor."""
    conf = spark.getConf()
    home = conf.get("spark.triecube.home", str(Path(__file__).resolve().parents[2]))
    return [conf.get("spark.triecube.node", "node"), f"{home}/dist/spark.js"]


def run_job(spark, tasks):
    """The outcome of each task, in order."""
    command = [*command_of(spark), "work"]

    def run_partition(lines):
        # A failed process raises, which makes Spark try the partition again.
        done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"triecube exited with {done.returncode}: {done.stderr.strip()}")
        return done.stdout.splitlines()

    partitions = min(len(tasks), spark.defaultParallelism * PARTITIONS_PER_CORE)
    return spark.parallelize(tasks, partitions).mapPartitions(run_partition).collect()


def build(spark, arguments):
    """Runs one build and gives its exit status."""
    ours, theirs = socket.socketpair()
    with theirs:
        start = [*command_of(spark), "coordinate", str(theirs.fileno()), str(spark.defaultParallelism), *arguments]
        coordinator = subprocess.Popen(start, pass_fds=[theirs.fileno()])
    try:
        with ours, ours.makefile("r") as jobs:
            for job in jobs:
                ours.sendall(json.dumps(run_job(spark, json.loads(job))).encode() + b"\n")
    finally:
        # Once the socket closes, the coordinator commits nothing more and removes its scratch files.
        coordinator.wait()
    return coordinator.returncode


if __name__ == "__main__":
    with SparkContext(conf=SparkConf().setIfMissing("spark.app.name", "triecube build")) as context:
        status = build(context, sys.argv[1:])
    sys.exit(status)
