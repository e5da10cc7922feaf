"""Training and maps, beside the frameworks."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import descentlab as dl
from descentlab.data.networks import default_network

RIVALS = ("pytorch", "pytorch-fused", "keras", "optax", "sklearn")
JOBS = (
    ("New process to a 10-epoch MNIST curve", "curve", "mnist", RIVALS),
    ("One warm step, MNIST", "step", "mnist", RIVALS),
    ("One warm step, IMDB", "step", "imdb", RIVALS[:2]),
    ("A first 128 × 128 map", "map", "mnist", ("optax",)),
)


def write_data(name: str, folder: Path) -> None:
    """Dense and uncompressed: the form that the frameworks load the fastest."""
    data = dl.load(name)
    parts: list[Any] = [data.train.x, data.validation.x]
    x, vx = (part if isinstance(part, np.ndarray) else part.toarray() for part in parts)
    _, hidden, classes = default_network(data).sizes
    arrays: dict[str, Any] = {"x": x, "y": data.train.y, "vx": vx, "vy": data.validation.y}
    np.savez(folder / name, name=name, hidden=hidden, classes=classes, **arrays)


def seconds(python: str, library: str, job: str, data: Path) -> float:
    command = [python, str(Path(__file__).with_name("rivals.py")), library, job, str(data)]
    start = time.perf_counter()
    result = float(subprocess.check_output(command, env={**os.environ, "PYTHONSAFEPATH": "1"}))
    if job != "curve":
        return result
    if result < 0.93:
        raise RuntimeError(f"{library} reached only {result:.1%}, so it did another job.")
    return time.perf_counter() - start


def _ms(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2f}"


def report(frameworks_python: str, folder: Path, repeats: int) -> None:
    for name in ("mnist", "imdb"):
        write_data(name, folder)
    print("| Work | Descent Lab, ms | Each peer: ms, and its time over ours |\n| --- | --- | --- |")
    for title, job, name, rivals in JOBS:
        pythons = {"descentlab": sys.executable, **dict.fromkeys(rivals, frameworks_python)}
        rounds = [  # interleaved, so that a noisy moment falls on all alike
            [
                seconds(python, library, job, folder / f"{name}.npz")
                for library, python in pythons.items()
            ]
            for _ in range(repeats)
        ]
        ours, *theirs = (1000 * median(column) for column in zip(*rounds, strict=True))
        cells = (f"{r} {_ms(ms)} ({ms / ours:.1f}×)" for r, ms in zip(rivals, theirs, strict=True))
        print(f"| {title} | {_ms(ours)} | {', '.join(cells)} |", flush=True)
