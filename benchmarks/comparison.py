"""A whole `dl.compare`, beside the loop that a student would write in PyTorch.

Each tunes three optimizers over five rates and two seeds on the MNIST sample, with one hidden layer
for five epochs. The clock runs from the start of a new process to the test accuracies.
`python comparison.py LIBRARY DATA.npz UNITS BATCH` is one such process.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

EPOCHS, SEEDS, CORES = 5, 2, 2
RATES = {
    "descent": [0.01, 0.0316, 0.1, 0.316, 1.0],
    "heavy ball": [0.001, 0.00316, 0.01, 0.0316, 0.1],
    "Adam": [0.0001, 0.000316, 0.001, 0.00316, 0.01],
}


def descentlab(path: str, units: int, batch: int) -> list[float]:
    import descentlab as dl

    rules = {"descent": dl.GradientDescent(), "heavy ball": dl.HeavyBall(), "Adam": dl.Adam()}
    network, data = dl.MLP(784, units, 10), dl.load("mnist")
    result = dl.compare(network, rules, data, EPOCHS, batch, SEEDS, rates=RATES, jobs=CORES)
    return [float(result[name].test.mean()) for name in RATES]


def pytorch(path: str, units: int, batch: int) -> list[float]:
    import torch
    from torch import nn

    torch.set_num_threads(CORES)
    data = {key: torch.from_numpy(array) for key, array in np.load(path).items()}
    x, y = data["train_x"], data["train_y"]
    rules: dict[str, Any] = {
        "descent": torch.optim.SGD,
        "heavy ball": lambda weights, lr: torch.optim.SGD(weights, lr, momentum=0.9),
        "Adam": torch.optim.Adam,
    }

    def accuracy(model: Any, part: str) -> float:
        with torch.no_grad():
            return float((model(data[f"{part}_x"]).argmax(1) == data[f"{part}_y"]).float().mean())

    def train(name: str, lr: float, seed: int) -> tuple[list[float], Any]:
        torch.manual_seed(seed)
        model = nn.Sequential(nn.Linear(784, units), nn.ReLU(), nn.Linear(units, 10))
        optimizer, curve = rules[name](model.parameters(), lr), []
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(y)).split(batch):
                optimizer.zero_grad()
                total = nn.functional.cross_entropy(model(x[rows]), y[rows], reduction="sum")
                (total / batch).backward()  # as in ours, a short last batch takes a short step
                optimizer.step()
            curve.append(accuracy(model, "validation"))
        return curve, model

    results = []
    for name, rates in RATES.items():
        trials = [[train(name, lr, seed) for seed in range(SEEDS)] for lr in rates]
        best = max(trials, key=lambda runs: mean(curve[-1] for curve, _ in runs))
        results.append(mean(accuracy(model, "test") for _, model in best))
    return results


def write_data(path: Path) -> None:
    import descentlab as dl

    data, arrays = dl.load("mnist"), {}
    for name in ("train", "validation", "test"):
        arrays[f"{name}_x"], arrays[f"{name}_y"] = getattr(data, name)
    np.savez(path, **arrays)


def seconds(python: str, library: str, data: Path, *sizes: int) -> float:
    start = time.perf_counter()
    command = [python, __file__, library, str(data), *map(str, sizes)]
    output = subprocess.check_output(command, env={**os.environ, "PYTHONSAFEPATH": "1"})
    if (lowest := min(json.loads(output))) < 0.9:
        raise RuntimeError(f"{library} reached only {lowest:.1%}, so it did another job.")
    return time.perf_counter() - start


def report(frameworks_python: str, folder: Path, repeats: int, seed: int) -> None:
    from workloads import between

    write_data(data := folder / "comparison.npz")
    pythons = {"descentlab": sys.executable, "pytorch": frameworks_python}
    rng = np.random.default_rng(seed)
    drawn = [(between(rng, units, 4 * units), between(rng, 32, 256)) for units in (32, 128)]
    print("| Units and batch | `dl.compare`, s | A loop in PyTorch, s |\n| --- | --- | --- |")
    for sizes in ((250, 128), *drawn):
        rounds = [
            [seconds(python, name, data, *sizes) for name, python in pythons.items()]
            for _ in range(repeats)
        ]
        ours, theirs = map(median, zip(*rounds, strict=True))
        print(f"| {sizes} | {ours:.1f} | {theirs:.1f} ({theirs / ours:.1f}×) |", flush=True)


if __name__ == "__main__":
    library, path, *sizes = sys.argv[1:]
    run = {"descentlab": descentlab, "pytorch": pytorch}[library]
    print(json.dumps(run(path, *map(int, sizes))))
