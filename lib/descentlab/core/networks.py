"""Networks. Their weights live outside them in one flat vector θ, which an optimizer steps."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from . import backpropagation
from .arrays import Array, flatten, require_choice, require_count, unflatten
from .layers import ACTIVATIONS, Activation, Arrays, Dense, Layer, Residual, RMSNorm, Sequential
from .losses import CROSS_ENTROPY, Loss
from .pieces import is_worth_sharing, piece_map, pieces
from .speed import InputDense
from .stepping import Objective

MOST_WEIGHTS = 100_000_000


class Network:
    """The given `layers`, one after another.

    Training needs only `initial_weights`, `outputs` and `gradient`, and `shapes` for a rule with
    `by_layer`. So any object that has those can stand in for this class. `gradient` is given a
    `loss` only for regression.
    """

    # Where no layer mixes examples, a large batch can go in pieces. That bounds the memory, and
    # lets each piece have a core. A network allows it by saying how much work a row is.
    multiplications_per_row = 0
    rows_at_once = 512

    def __init__(self, *layers: Layer) -> None:
        self.body = Sequential(*layers)
        self.shapes = self.body.shapes
        self.weight_count = sum(map(math.prod, self.shapes))
        require_count("The number of weights", self.weight_count, most=MOST_WEIGHTS)

    def initial_weights(self, seed: int = 0, dtype: DTypeLike = np.float32) -> Array:
        """A random θ of type `dtype`. The `seed` fixes it."""
        return flatten(self.body.initial_weights(np.random.default_rng(seed))).astype(dtype)

    def outputs(self, theta: Array, x: Array) -> Array:
        """The raw outputs for each row of `x`, with the weights `theta`."""
        weights = unflatten(theta, self.shapes)

        def forward(piece: slice) -> Array:
            return self.body.forward(weights, x[piece])[0]

        if not self._goes_in_pieces(x):
            return self.body.forward(weights, x)[0]
        return np.concatenate([*piece_map.get()(forward, pieces(len(x), self.rows_at_once))])

    def gradient(
        self, theta: Array, x: Array, y: Array, loss: Loss = CROSS_ENTROPY
    ) -> tuple[Array, Array]:
        """The gradient of `loss` on the batch (x, y), flat like `theta`, and the outputs."""
        weights = unflatten(theta, self.shapes)

        def both_passes(x: Array, y: Array, share: float = 1) -> tuple[Arrays, Array]:
            outputs, saved = self.body.forward(weights, x)
            _, gradients = self.body.backward(weights, saved, share * loss.gradient(outputs, y))
            return gradients, outputs

        if not self._goes_in_pieces(x):
            gradients, outputs = both_passes(x, y)
            return flatten(gradients), outputs
        # The loss is a mean, so each piece adds its share of the gradient.
        results = piece_map.get()(
            lambda piece: both_passes(x[piece], y[piece], len(y[piece]) / len(y)),
            pieces(len(x), self.rows_at_once),
        )
        sums, *all_outputs = next(results)
        g = np.empty(len(theta), np.result_type(*sums))
        parts = unflatten(g, self.shapes)
        for gradients, outputs in results:  # summed straight into g, which saves a copy
            sums = [
                np.add(a, b, out=part) for a, b, part in zip(sums, gradients, parts, strict=True)
            ]
            all_outputs.append(outputs)
        return g, np.concatenate(all_outputs)

    def _goes_in_pieces(self, x: Array) -> bool:
        can_cut = isinstance(x, np.ndarray) and x.ndim == 2 and len(x) > 1
        return can_cut and is_worth_sharing(len(x) * self.multiplications_per_row, len(self.shapes))

    def objective(self, x: Array, y: Array, loss: Loss = CROSS_ENTROPY) -> Objective:
        """The `loss` on the batch (x, y) as a function of θ, for a `Stepper` or `sharpness`."""
        return Objective(
            lambda theta: loss.value(self.outputs(theta, x), y) / loss.unit,
            lambda theta: self.gradient(theta, x, y, loss)[0],
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__} of {self.weight_count:,} weights"


class MLP(Network):
    """A multilayer perceptron. `sizes` are its inputs, each hidden layer's units, and its outputs.

    activation: "relu", "tanh" or "logsig"
    init: "glorot" or "he", as in `Dense`
    norm: None, or "rms" to normalise each hidden layer before its activation
    residual: whether to add a shortcut between hidden layers of the same size

    >>> MLP(784, 250, 10).weight_count
    198760
    """

    # Replace either with your own from lesson 08, and the pair runs in place of the layers.
    forward = staticmethod(backpropagation.forward)
    backward = staticmethod(backpropagation.backward)

    def __init__(
        self,
        *sizes: int,
        activation: str = "relu",
        init: str = "glorot",
        norm: str | None = None,
        residual: bool = False,
    ) -> None:
        if len(sizes) < 2:
            raise ValueError("An MLP needs at least two sizes: its inputs and its outputs.")
        for size in sizes:
            require_count("A layer's size", size)
        require_choice("activation", activation, ACTIVATIONS)
        require_choice("norm", norm, [None, "rms"])
        if residual and not any(a == b for a, b in pairwise(sizes[1:-1])):
            raise ValueError("residual needs two neighbouring hidden layers of the same size.")
        self.sizes, self.activation, self.init = sizes, activation, init
        self.norm, self.residual = norm, residual

        layers: list[Layer] = [InputDense(sizes[0], sizes[1], init, reads_data=True)]
        for depth, (inputs, outputs) in enumerate(pairwise(sizes[1:]), start=2):
            block: list[Layer] = [RMSNorm(inputs)] if norm else []
            block += [Activation(activation), Dense(inputs, outputs, init)]
            hidden = depth < len(sizes) - 1
            layers += [Residual(*block)] if residual and hidden and inputs == outputs else block
        super().__init__(*layers)
        self.multiplications_per_row = self.weight_count

    def layers(self, theta: Array) -> list[backpropagation.Weights]:
        """Each dense layer's W and b, as views into `theta`."""
        return [(w, b) for w, b in pairwise(unflatten(theta, self.shapes)) if w.ndim == 2]

    def outputs(self, theta: Array, x: Array) -> Array:
        if self.has_own_passes:
            return self._own_forward(theta, x)[-1]
        return super().outputs(theta, x)

    def gradient(
        self, theta: Array, x: Array, y: Array, loss: Loss = CROSS_ENTROPY
    ) -> tuple[Array, Array]:
        if not self.has_own_passes:
            return super().gradient(theta, x, y, loss)
        activations = self._own_forward(theta, x, loss)
        pairs = self.backward(self.layers(theta), activations, y) or []
        gradients = [array for pair in pairs for array in pair]
        found, wanted = [np.shape(dw) for dw in gradients[::2]], list(self.shapes[::2])
        if found != wanted:  # once flattened, a transposed gradient would pass unnoticed
            raise ValueError(f"backward must give gradients for W of shapes {wanted}, not {found}.")
        return flatten(gradients), activations[-1]

    def _own_forward(self, theta: Array, x: Array, loss: Loss = CROSS_ENTROPY) -> list[Array]:
        if self.activation != "relu" or self.norm or self.residual or loss != CROSS_ENTROPY:
            raise ValueError("Your own passes can stand in only for a plain MLP that classifies.")
        return self.forward(self.layers(theta), x)

    @property
    def has_own_passes(self) -> bool:
        return (self.forward, self.backward) != (backpropagation.forward, backpropagation.backward)

    def __repr__(self) -> str:
        usual = MLP.__init__.__kwdefaults__ or {}
        options = [f"{k}={getattr(self, k)!r}" for k in usual if getattr(self, k) != usual[k]]
        return f"{type(self).__name__}({', '.join([*map(str, self.sizes), *options])})"
