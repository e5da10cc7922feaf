"""One job in one library, in a process of its own: python rivals.py LIBRARY JOB DATA.npz

`curve` trains for 10 epochs with validation; the caller times the whole process. `step` prints the
seconds of a warm training step, and `map` those of a first convergence map. Each library gets the
same float32 data, network, Adam and cores, in its usual quick form.
"""

import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

BATCH, EPOCHS = 128, 10
Epoch = Callable[[], None]
Accuracy = Callable[[], float]


def descentlab(
    data: Any, hidden: int, classes: int, validate: bool = True
) -> tuple[Epoch, Accuracy]:
    import descentlab as dl
    from descentlab.common.threads import one_thread

    loaded = dl.load(str(data["name"]))
    if not validate:  # each of our epochs ends in a validation, so leave it one example
        loaded = replace(loaded, validation=dl.Part(*(part[:1] for part in loaded.validation)))
    training = dl.Training(
        dl.MLP(loaded.train.x.shape[1], hidden, classes), dl.Adam(), loaded, BATCH
    )

    @one_thread()  # as in dl.train, which cannot be timed an epoch at a time
    def epoch() -> None:
        for _ in training.steps(1):
            pass

    return epoch, lambda: training.history.validation_accuracy[-1]


def pytorch(data: Any, hidden: int, classes: int, fused: bool = False) -> tuple[Epoch, Accuracy]:
    import torch
    from torch import nn

    x, y, vx, vy = (torch.from_numpy(data[key]) for key in ("x", "y", "vx", "vy"))
    model = nn.Sequential(nn.Linear(x.shape[1], hidden), nn.ReLU(), nn.Linear(hidden, classes))
    optimizer = torch.optim.Adam(model.parameters(), fused=fused)

    def epoch() -> None:
        for rows in torch.randperm(len(y)).split(BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x[rows]), y[rows]).backward()
            optimizer.step()

    def accuracy() -> float:
        with torch.no_grad():
            return float((model(vx).argmax(1) == vy).float().mean())

    return epoch, accuracy


def keras(data: Any, hidden: int, classes: int) -> tuple[Epoch, Accuracy]:
    os.environ["KERAS_BACKEND"] = "jax"
    import keras

    x, y, vx, vy = (data[key] for key in ("x", "y", "vx", "vy"))
    layers = [keras.layers.Dense(hidden, activation="relu"), keras.layers.Dense(classes)]
    model = keras.Sequential([keras.Input(x.shape[1:]), *layers])
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return (
        lambda: model.fit(x, y, batch_size=BATCH, verbose=0),
        lambda: float((model.predict_on_batch(vx).argmax(1) == vy).mean()),
    )


def optax(data: Any, hidden: int, classes: int) -> tuple[Epoch, Accuracy]:
    import jax
    import optax

    x, y, vx, vy = (jax.numpy.asarray(data[key]) for key in ("x", "y", "vx", "vy"))
    rng, adam = np.random.default_rng(0), optax.adam(0.001)
    shapes = [(x.shape[1], hidden), (hidden,), (hidden, classes), (classes,)]
    weights = [rng.normal(0, 0.05, shape).astype(np.float32) for shape in shapes]
    carried = [(weights, adam.init(weights))]

    def outputs(w: Any, x: Any) -> Any:
        return jax.nn.relu(x @ w[0] + w[1]) @ w[2] + w[3]

    def step(carry: Any, rows: Any, x: Any, y: Any) -> Any:
        entropy = optax.softmax_cross_entropy_with_integer_labels
        g = jax.grad(lambda w: entropy(outputs(w, x[rows]), y[rows]).mean())(carry[0])
        updates, state = adam.update(g, carry[1])
        return (optax.apply_updates(carry[0], updates), state), None

    whole = jax.jit(lambda c, rows, x, y: jax.lax.scan(lambda c, r: step(c, r, x, y), c, rows)[0])

    def epoch() -> None:  # compiled as a whole, so the short last batch is left out
        rows = rng.permutation(len(y))[: len(y) // BATCH * BATCH].reshape(-1, BATCH)
        carried[0] = jax.block_until_ready(whole(carried[0], rows, x, y))

    score = jax.jit(lambda w, x, y: (outputs(w, x).argmax(1) == y).mean())
    return epoch, lambda: float(score(carried[0][0], vx, vy))


def sklearn(data: Any, hidden: int, classes: int) -> tuple[Epoch, Accuracy]:
    from sklearn.neural_network import MLPClassifier

    x, y, vx, vy = (data[key] for key in ("x", "y", "vx", "vy"))
    model = MLPClassifier((hidden,), alpha=0, batch_size=BATCH)
    return lambda: model.partial_fit(x, y, classes=range(classes)), lambda: model.score(vx, vy)


def first_map(library: str) -> float:
    rates, betas = np.geomspace(0.001, 1, 128), np.linspace(0, 0.99, 128)
    if library == "descentlab":
        import descentlab as dl

        start = time.perf_counter()
        dl.convergence_map(dl.surface("bowl"), dl.Adam(), (-3, 3), 200, lr=rates, beta1=betas)
        return time.perf_counter() - start
    import jax
    import optax

    jax.config.update("jax_enable_x64", True)
    origin = jax.numpy.array([-3.0, 3.0])

    def loss(p: Any) -> Any:
        return p[0] ** 2 + 10 * p[1] ** 2

    def run(lr: Any, beta: Any) -> Any:
        adam = optax.adam(lr, beta)

        def step(_: Any, carry: Any) -> Any:
            updates, state = adam.update(jax.grad(loss)(carry[0]), carry[1])
            return carry[0] + updates, state

        return loss(jax.lax.fori_loop(0, 200, step, (origin, adam.init(origin)))[0])

    start = time.perf_counter()
    jax.jit(jax.vmap(jax.vmap(run, (0, None)), (None, 0)))(rates, betas).block_until_ready()
    return time.perf_counter() - start


LIBRARIES: dict[str, Callable[..., tuple[Epoch, Accuracy]]] = {
    **{make.__name__: make for make in (descentlab, pytorch, keras, optax, sklearn)},
    "pytorch-fused": partial(pytorch, fused=True),
}


def main(library: str, job: str, path: str) -> float:
    if job == "map":
        return first_map(library)
    data = np.load(path)
    make = LIBRARIES[library]
    if (library, job) == ("descentlab", "step"):
        make = partial(make, validate=False)
    epoch, accuracy = make(data, int(data["hidden"]), int(data["classes"]))
    if job == "curve":
        curve = []
        for _ in range(EPOCHS):
            epoch()
            curve.append(accuracy())
        return curve[-1]
    seconds = []
    for _ in range(EPOCHS):
        start = time.perf_counter()
        epoch()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds[1:])) / math.ceil(len(data["y"]) / BATCH)


if __name__ == "__main__":
    print(main(*sys.argv[1:]))
