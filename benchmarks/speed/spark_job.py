"""Labels one Parquet file into a folder on local Spark, twice, and prints the second job's seconds."""

import os
import sys
import time

from pyspark.sql import SparkSession

import langsift

if __name__ == "__main__":
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    with SparkSession.builder.master("local[*]").config(map=settings).getOrCreate() as spark:
        for _ in range(2):  # the first also warms the JVM and starts the workers
            started = time.perf_counter()
            langsift.spark.label(spark.read.parquet(sys.argv[1])).write.parquet(sys.argv[2], "overwrite")
        seconds = time.perf_counter() - started
    print(seconds)
