"""Calls `label()` on a Parquet file's DataFrame so many times, and prints the last call's seconds."""

import sys
import time

import pandas as pd

from langsift import label

if __name__ == "__main__":
    frame = pd.read_parquet(sys.argv[1])
    for _ in range(int(sys.argv[2])):
        started = time.perf_counter()
        label(frame)
    print(time.perf_counter() - started)
