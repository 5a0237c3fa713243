"""Times Spark SQL and triecube giving ids to the users of a second load, in one application on the same executors.

Arguments: triecube's driver folder, a work folder, a model file, and the two loads. Prints one line of JSON.
"""

import json
import sys
import time

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

driver, folder, model, first, second = sys.argv[1:]
sys.path.insert(0, driver)
from triecube_spark import build, run_job  # noqa: E402

spark = SparkSession.builder.getOrCreate()


def encode_with_sql(log, step):
    """Numbers each partition's new users from a prefix sum, so that no step runs on one core."""
    header = open(log).readline().strip().split(",")
    rows = spark.read.csv(log, header=True, schema=",".join(f"{name} string" for name in header))
    rows.select("dt", "user_id").write.parquet(f"{folder}/rows{step}")
    rows = spark.read.parquet(f"{folder}/rows{step}")
    new = rows.select("user_id").distinct()
    base = 0
    if step > 0:
        known = spark.read.parquet(f"{folder}/dictionary")
        base = known.count()
        new = new.join(known, "user_id", "left_anti")
    place = F.monotonically_increasing_id()
    new = new.select("user_id", F.spark_partition_id().alias("part"), (place % 2**33).alias("rank")).cache()
    bases = []
    for part, count in sorted(new.groupBy("part").count().collect()):
        bases += [F.lit(part), F.lit(base)]
        base += count
    numbered = new.select("user_id", (F.create_map(*bases)[F.col("part")] + F.col("rank")).alias("id"))
    numbered.write.mode("append").parquet(f"{folder}/dictionary")
    new.unpersist()
    encoded = rows.join(spark.read.parquet(f"{folder}/dictionary").hint("shuffle_hash"), "user_id")
    encoded.select("dt", "id").write.mode("append").parquet(f"{folder}/encoded")


def encode_with_triecube(log, _step):
    if build(spark.sparkContext, [f"{folder}/store", log, "--model", model, "--append"]) != 0:
        sys.exit("The build failed.")


def seconds_of_second_load(encode):
    encode(first, 0)
    start = time.perf_counter()
    encode(second, 1)
    return time.perf_counter() - start


def core_seconds_of_empty_task(count=32):
    start = time.perf_counter()
    run_job(spark.sparkContext, [""] * count)
    return (time.perf_counter() - start) * spark.sparkContext.defaultParallelism / count


seconds = {"ours": seconds_of_second_load(encode_with_triecube), "sql": seconds_of_second_load(encode_with_sql)}
counts = spark.read.parquet(f"{folder}/encoded").groupBy("dt").agg(F.count("*"), F.countDistinct("id")).collect()
print(json.dumps({**seconds, "task": core_seconds_of_empty_task(), "counts": sorted(counts)}))
