"""Record PyTorch's losses for tests/data/test_torch_parity.py: python tools/torch_losses.py

Only the data, the first weights and the batches come from this library. Both passes and the updates
are PyTorch's. It needs `pip install torch`, which the tests do not.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import descentlab as dl

OUTPUT = Path(__file__).parents[1] / "tests" / "reference" / "torch_losses.json"

NETWORK = dl.MLP(784, 64, 32, 10)
EXAMPLES, BATCH_SIZE, EPOCHS = 600, 64, 5  # 50 steps; each epoch ends on a short batch

# For each of this library's optimizers: its settings, then PyTorch's class and arguments.
CASES: dict[str, tuple[dict[str, Any], str, dict[str, Any]]] = {
    "GradientDescent": ({"lr": 0.1}, "SGD", {"lr": 0.1}),
    # Averaged momentum at η is the heavy ball at (1 − β)η.
    "Momentum": ({"lr": 0.3}, "SGD", {"lr": 0.03, "momentum": 0.9}),
    # PyTorch has no ε inside the root, but starting the sum at ε is the same thing.
    "Adagrad": ({"lr": 0.01}, "Adagrad", {"lr": 0.01, "eps": 0, "initial_accumulator_value": 1e-8}),
    "RMSProp": ({"lr": 0.001}, "RMSprop", {"lr": 0.001, "alpha": 0.9}),
    "Adam": ({"lr": 0.001}, "Adam", {"lr": 0.001}),
}


def digits() -> dl.Dataset:
    data = dl.load("mnist")
    x, y = data.train.x[:EXAMPLES].astype(np.float64), data.train.y[:EXAMPLES].copy()
    return replace(data, train=dl.Part(x, y), validation=dl.Part(x[:10], y[:10]))


def torch_losses(name: str, arguments: dict[str, Any]) -> list[float]:
    import torch

    data = digits()
    start = dl.Training(NETWORK, dl.GradientDescent(), data, BATCH_SIZE)
    modules = []
    for w, b in NETWORK.layers(start.history.weights):
        linear = torch.nn.Linear(*w.shape, dtype=torch.float64)
        linear.load_state_dict({"weight": torch.tensor(w.T), "bias": torch.tensor(b)})
        modules += [linear, torch.nn.ReLU()]
    model = torch.nn.Sequential(*modules[:-1])
    optimizer = getattr(torch.optim, name)(model.parameters(), **arguments)

    losses = []
    for _ in range(EPOCHS):
        for rows in dl.batches(EXAMPLES, BATCH_SIZE, start.shuffler):
            x, y = torch.tensor(data.train.x[rows]), torch.tensor(data.train.y[rows])
            loss = torch.nn.functional.cross_entropy(model(x), y)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    return losses


def main() -> None:
    import torch

    losses = {ours: torch_losses(name, arguments) for ours, (_, name, arguments) in CASES.items()}
    OUTPUT.write_text(json.dumps({"torch": torch.__version__, "losses": losses}, indent=1) + "\n")


if __name__ == "__main__":
    main()
