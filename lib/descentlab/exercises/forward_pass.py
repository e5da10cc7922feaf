"""The exercise on the forward pass."""

from collections.abc import Callable
from typing import Any

from ..core.activations import relu, softmax
from ..core.arrays import Array
from ..core.backpropagation import Weights, forward
from .drawing import draw_entries
from .exercise import Case, Exercise, Mistake, Parts, Symptom, like
from .networks import NETWORKS, SHAPE_ERROR, transposed


def _activations(result: Any) -> Parts:
    return {f"activations[{depth}]": a for depth, a in enumerate(result)}


def _ending(change: Callable[[Array], Array]) -> Symptom:
    return like(lambda *args: [*forward(*args)[:-1], change(forward(*args)[-1])])


def _before_relu(layers: list[Weights], inputs: list[Array]) -> list[Array]:
    return [forward([layer], a)[-1] for layer, a in zip(layers, inputs, strict=False)]


def _linear(layers: list[Weights], x: Array) -> list[Array]:
    return [x, *(_linear(layers[1:], *_before_relu(layers, [x])) if layers else [])]


FORWARD = Exercise(
    "forward",
    forward,
    "Start the list with x. Each layer reads the last entry: `a @ w + b`. Every layer but the "
    "last then goes through ReLU.",
    [Case(label, (layers, x)) for label, layers, x, _ in NETWORKS],
    [
        Mistake(
            "relu-on-outputs",
            "The last layer goes through ReLU too, so no output can be negative. Leave it raw.",
            _ending(relu),
        ),
        Mistake(
            "softmax-on-outputs",
            "The last entry holds probabilities. Leave it raw: the loss applies softmax itself.",
            _ending(softmax),
        ),
        Mistake(
            "no-relu",
            "No layer goes through ReLU, so the whole network is one linear map.",
            like(_linear),
        ),
        Mistake(
            "kept-before-relu",
            "The outputs are right, but the list holds each hidden layer before its ReLU. The "
            "backward pass needs what the next layer read.",
            like(lambda layers, x: [x, *_before_relu(layers, forward(layers, x))]),
        ),
        Mistake(
            "no-bias",
            "The biases are never added.",
            like(lambda layers, x: forward([(w, 0 * b) for w, b in layers], x)),
        ),
        Mistake(
            "input-left-out",
            "The list should start with x. The first layer's gradient needs it.",
            like(lambda *args: forward(*args)[1:]),
        ),
        Mistake(
            "outputs-only",
            "These are the outputs alone. Return a list of every layer's activations: the "
            "backward pass needs them.",
            like(lambda *args: forward(*args)[-1]),
        ),
        Mistake(
            "wrong-product",
            "The matrix product is the wrong way round. A row of a is an example, and W has shape "
            "(inputs, outputs). Write the shapes down.",
            like(lambda layers, x: forward(transposed(layers), x)),
        ),
        Mistake(
            "shapes-differ",
            "Two shapes do not fit. Each layer reads the entry before it, (batch, inputs), and "
            "multiplies that by W, (inputs, outputs). ReLU keeps the shape: it is `np.maximum`, "
            "not `np.max`.",
            SHAPE_ERROR,
        ),
    ],
    draw_entries,
    returns="a list of arrays: x, each hidden layer's activations, and the raw outputs",
    helpers=(relu,),
    read=_activations,
)
