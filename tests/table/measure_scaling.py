"""CPU time and peak memory of `read_table` as a file grows. Run it as a script."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

import descentlab as dl


def write(path, rows, style):
    """An id, eight measurements, a name for each row, a category and a label."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 10, (rows, 8)).round(4)).add_prefix("m")
    frame = frame.assign(name=[f"n{i}" for i in range(rows)], kind=rng.choice(list("abcde"), rows))
    frame.assign(label=rng.choice(["u", "v"], rows)).to_csv(path, index_label="id", **style)


def peak_megabytes():
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def measure(path):
    memory, started = peak_megabytes(), time.process_time()
    rows = dl.read_table(path, "label").report.rows
    return (
        f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB: "
        f"{time.process_time() - started:.1f} s, {peak_megabytes() - memory:.0f} MB more memory"
    )


if __name__ == "__main__":
    european = {"sep": ";", "decimal": ","}
    # A new process for each job, or one job's peak would hide the next one's.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "table.csv")
        for rows, style in ((50_000, {}), (125_000, {}), (500_000, {}), (500_000, european)):
            pool.submit(write, path, rows, style).result()
            print(pool.submit(measure, path).result(), style or "")
