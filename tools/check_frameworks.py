"""Run `dl.like` and the lines to paste in the real PyTorch, Keras and Optax, and compare.

Needs torch, keras, jax and optax, which the course itself does not. From the project's root:

    PYTHONPATH=lib python tools/check_frameworks.py            # compare
    PYTHONPATH=lib python tools/check_frameworks.py --record   # and renew the tests' reference
"""

import argparse
import json
import os
from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

import descentlab as dl
from descentlab.core.arrays import Array
from descentlab.frameworks import lines
from descentlab.frameworks.signatures import CALLS, DEFAULTS, keywords

# ruff: noqa: C408  (dict(lr=...) reads like the call that it describes)

REFERENCE = Path(__file__).parents[1] / "tests/frameworks/recorded.json"
STEPS, START = 12, (-1.2, 1.0)
TOLERANCE = {"torch": 1e-11, "keras": 2e-6, "optax": 1e-11}  # Keras keeps constants in float32
ROSENBROCK = dl.surface("rosenbrock")

# Each ε is near the size of the gradients, so that its place shows in the path.
OURS: list[dl.Optimizer] = [
    dl.GradientDescent(0.2),
    dl.Momentum(0.5, 0.8),
    dl.HeavyBall(0.1, 0.7),
    dl.Nesterov(0.1, 0.7),
    dl.Nesterov(0.1, 0),
    *(dl.Adagrad(0.05, 0.1, inside) for inside in (True, False)),
    *(dl.RMSProp(0.02, 0.8, 0.1, inside) for inside in (True, False)),
    *(
        rule(0.02, beta1, beta2, 0.1, inside, corrected)
        for rule in (dl.Adam, dl.AdamW)
        for beta1, beta2 in ((0.8, 0.95), (0, 0.95), (0, 0))
        for inside in (True, False)
        for corrected in (True, False)
    ),
]
THEIRS: list[tuple[str, str, dict[str, Any]]] = [
    ("torch", "SGD", dict(lr=0.2, weight_decay=0.1, dampening=0.5)),
    ("torch", "SGD", dict(lr=0.1, momentum=0.7, dampening=0.3, weight_decay=0.1)),
    ("torch", "SGD", dict(lr=0.1, momentum=0.7, nesterov=True, weight_decay=0.1)),
    ("torch", "Adagrad", dict(lr=0.05, lr_decay=0.2, weight_decay=0.1, eps=0.1)),
    ("torch", "Adagrad", dict(lr=0.05, initial_accumulator_value=0.3, eps=0.1)),
    ("torch", "Adagrad", dict(lr=0.05, initial_accumulator_value=0.3, eps=0)),
    ("torch", "RMSprop", dict(lr=0.02, alpha=0.8, eps=0.1, momentum=0.6)),
    ("torch", "RMSprop", dict(lr=0.02, eps=0.1, momentum=0.6, weight_decay=0.1)),
    ("torch", "Adam", dict(lr=0.02, betas=(0.7, 0.9), eps=0.1, weight_decay=0.1)),
    ("torch", "AdamW", dict(lr=0.02, betas=(0.7, 0.9), eps=0.1, weight_decay=0.3)),
    ("keras", "SGD", dict(learning_rate=0.2, weight_decay=0.1, nesterov=True)),
    ("keras", "SGD", dict(learning_rate=0.1, momentum=0.7, weight_decay=0.1)),
    ("keras", "SGD", dict(learning_rate=0.1, momentum=0.7, nesterov=True)),
    ("keras", "Adagrad", dict(learning_rate=0.05, initial_accumulator_value=0.3, epsilon=0.1)),
    ("keras", "Adagrad", dict(learning_rate=0.05, weight_decay=0.1)),
    ("keras", "RMSprop", dict(learning_rate=0.02, rho=0.8, epsilon=0.1, momentum=0.6)),
    ("keras", "RMSprop", dict(learning_rate=0.02, momentum=0.6, weight_decay=0.1)),
    ("keras", "Adam", dict(learning_rate=0.02, beta_1=0.7, beta_2=0.9, epsilon=0.1)),
    ("keras", "Adam", dict(learning_rate=0.02, weight_decay=0.1)),
    ("keras", "AdamW", dict(learning_rate=0.02, beta_2=0.9, epsilon=0.1, weight_decay=0.3)),
    ("optax", "sgd", dict(learning_rate=0.1, momentum=0.7)),
    ("optax", "sgd", dict(learning_rate=0.1, momentum=0.7, nesterov=True)),
    ("optax", "adagrad", dict(learning_rate=0.05, initial_accumulator_value=0.3, eps=0.1)),
    ("optax", "rmsprop", dict(learning_rate=0.02, decay=0.8, eps=0.1, eps_in_sqrt=False)),
    ("optax", "rmsprop", dict(learning_rate=0.02, initial_scale=1.0, momentum=0.6)),
    ("optax", "rmsprop", dict(learning_rate=0.02, eps=0.1, momentum=0.6, nesterov=True)),
    ("optax", "adam", dict(learning_rate=0.02, b1=0.7, b2=0.9, eps=0.1)),
    ("optax", "adam", dict(learning_rate=0.02, eps=0, eps_root=0.1)),
    ("optax", "adamw", dict(learning_rate=0.02, b2=0.9, eps=0.1, weight_decay=0.3)),
]


class Case(NamedTuple):
    """A line of a framework's code, and the optimizer whose path it should or should not give."""

    optimizer: dl.Optimizer
    framework: str
    code: str
    exact: bool
    falling: bool = False  # whether η falls step by step

    @property
    def key(self) -> str:
        return self.code + (" at η/t" if self.falling else "")

    def holds(self, real_path: Any) -> bool:
        """An exact line must give our path, and one that is said not to must not."""
        stepper = dl.Stepper(self.optimizer, START, (lambda t: 1 / t) if self.falling else None)
        ours = [stepper.advance(gradient(stepper.theta)) for _ in range(STEPS)]
        return bool(abs(np.array(ours) - real_path).max() < TOLERANCE[self.framework]) == self.exact


def cases() -> Iterator[Case]:
    """`like` at chosen and at default arguments, and then `lines` for each optimizer."""
    optimizers = list(OURS)
    for framework, name, arguments in THEIRS:
        optimizers.append(dl.like(framework, name, **arguments))
        code = CALLS[framework].format(name, keywords(arguments))
        for falling in (False, True):
            yield Case(optimizers[-1], framework, code, True, falling)
    for framework, names in DEFAULTS.items():
        arguments = {"learning_rate": 0.01} if framework == "optax" else {}
        for name in names:
            code = CALLS[framework].format(name, keywords(arguments))
            yield Case(dl.like(framework, name, **arguments), framework, code, True)
    for optimizer in optimizers:
        for line in lines(optimizer):
            yield Case(optimizer, line.framework, line.code, line.exact)


def gradient(theta: Any) -> Array:
    """Rosenbrock's gradient at `theta`, scaled so that it is about 1 at the start."""
    return ROSENBROCK.gradient(np.asarray(theta)) / 200


def in_torch(case: Case) -> Iterator[list[float]]:
    torch = import_module("torch")
    theta = torch.tensor(START, dtype=torch.float64, requires_grad=True)
    model = SimpleNamespace(parameters=lambda: [theta])
    optimizer = eval(case.code, {"torch": torch, "model": model})
    for t in range(1, STEPS + 1):
        optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] / (t if case.falling else 1)
        theta.grad = torch.tensor(gradient(theta.tolist()))
        optimizer.step()
        yield theta.tolist()


def in_keras(case: Case) -> Iterator[list[float]]:
    keras = import_module("keras")
    theta = keras.Variable(np.array(START), dtype="float64")
    optimizer = eval(case.code, {"keras": keras})
    rate = float(optimizer.learning_rate.numpy())
    for t in range(1, STEPS + 1):
        optimizer.learning_rate = rate / (t if case.falling else 1)
        optimizer.apply([keras.ops.convert_to_tensor(gradient(theta.numpy()))], [theta])
        yield theta.numpy().tolist()


def in_optax(case: Case) -> Iterator[list[float]]:
    optax, theta = import_module("optax"), import_module("jax.numpy").array(START)
    state = eval(case.code, {"optax": optax}).init(theta)
    for t in range(1, STEPS + 1):
        code = case.code.replace("rate=", f"rate=1 / {t if case.falling else 1} * ")
        update, state = eval(code, {"optax": optax}).update(gradient(theta), state, theta)
        theta = optax.apply_updates(theta, update)
        yield theta.tolist()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help=f"rewrite {REFERENCE.name}")
    record = parser.parse_args().record
    os.environ.update(KERAS_BACKEND="jax", JAX_ENABLE_X64="1")
    runners = {"torch": in_torch, "keras": in_keras, "optax": in_optax}
    everything = list(cases())
    distinct = {case.key: case for case in everything}
    paths = {key: list(runners[case.framework](case)) for key, case in distinct.items()}
    wrong = [case for case in everything if not case.holds(paths[case.key])]
    for case in wrong:
        print("Wrong:", case)
    print(f"{len(everything) - len(wrong)} of {len(everything)} cases hold ({len(paths)} runs).")
    if record:
        about = {name: version(name) for name in runners}
        about["command"] = "PYTHONPATH=lib python tools/check_frameworks.py --record"
        rows = ",\n".join(
            f"{json.dumps(key)}: {json.dumps(np.round(path, 13).tolist())}"
            for key, path in paths.items()
        )
        REFERENCE.write_text(f'{{"about": {json.dumps(about)},\n"paths": {{\n{rows}\n}}}}\n')
    return bool(wrong)


if __name__ == "__main__":
    raise SystemExit(main())
