"""Large files and commands, each in a new process: its seconds and its peak of memory."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from descentlab.data.catalogue import available

# A child's own rusage would start from the size of this process.
PEAK = "print(*(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"
COMMAND = "from descentlab.classroom.command import main; main({!r})"
CIFAR = """from descentlab import labs
lab = labs.Trainer(data="MNIST", epochs=2)
lab.set(data="CIFAR-10", epochs=2)
lab.finish()
lab.history.score(dl.load("cifar-10", full=True).test)"""


def write_table(path: Path, rows: int, **style: Any) -> None:
    """An id, eight measurements, a name for each row, a category and a label."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 10, (rows, 8)).round(4)).add_prefix("m")
    frame = frame.assign(name=[f"n{i}" for i in range(rows)], kind=rng.choice(list("abcde"), rows))
    frame.assign(label=rng.choice(["u", "v"], rows)).to_csv(path, index_label="id", **style)


def jobs(folder: Path) -> Iterator[tuple[str, str]]:
    yield "`import descentlab`", ""
    yield "`load`, the MNIST sample", "dl.load('mnist')"
    yield "`load`, the IMDB sample", "dl.load('imdb')"
    for title in ("MNIST", "IMDB", "CIFAR-10"):
        if title in available():  # nothing is downloaded
            yield f"`load`, all of {title}", f"dl.load({title!r}, full=True)"
    if {"MNIST", "CIFAR-10"} <= available().keys():
        yield "A lab on all of MNIST, then two epochs of CIFAR-10 and its test", CIFAR
    table = folder / "table.csv"
    for rows, style in ((50_000, {}), (500_000, {}), (500_000, {"sep": ";", "decimal": ","})):
        write_table(table, rows, **style)
        size = (
            f"{rows:,} rows, {table.stat().st_size / 1e6:.0f} MB{', decimal commas' * bool(style)}"
        )
        yield f"`read_table`, {size}", f"dl.read_table({str(table)!r}, 'label')"
    for kind in ("png", "gif"):
        save = f"from descentlab import labs; labs.Race().save({str(folder / f'race.{kind}')!r})"
        yield f"The race, saved as a {kind.upper()}", save
    yield "`descentlab copy`", COMMAND.format(["copy", "--folder", str(folder / "copy")])
    yield "`descentlab site`", COMMAND.format(["site", str(folder / "site")])


def report(folder: Path) -> None:
    print("| In a new process | Seconds | Peak, MB |\n| --- | --- | --- |")
    for title, code in jobs(folder):
        start, program = time.perf_counter(), f"import descentlab as dl\n{code}\n{PEAK}"
        kilobytes = int(subprocess.check_output([sys.executable, "-c", program]).split()[-1])
        seconds = time.perf_counter() - start
        print(f"| {title} | {seconds:.1f} | {kilobytes * 1024 / 1e6:.0f} |", flush=True)
