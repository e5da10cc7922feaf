"""Both passes of one small network, told one operation at a time."""

from typing import NamedTuple

import numpy as np

from ...common.formatting import number, vector
from ...core.activations import one_hot, softmax
from ...core.arrays import Array
from ...core.backpropagation import backward, forward
from ...core.losses import cross_entropy

LAYERS = [
    (np.array([[0.5, -1.0, 1.0], [0.5, 0.25, -0.5]]), np.array([0.0, -0.5, 0.5])),
    (np.array([[1.0, -0.5], [0.5, 1.0], [-1.0, 0.5]]), np.array([0.0, 0.5])),
]
SUBSCRIPTS = "₁₂₃"


class Operation(NamedTuple):
    """One line of the calculation: what it `gives`, its value, and the words for it."""

    gives: str
    value: Array
    equation: str
    numbers: str
    remark: str
    unit: int | None = None


def operations(x: Array, label: int) -> list[Operation]:
    """The values come from the library's own `forward` and `backward`."""
    (w1, b1), (w2, b2) = LAYERS
    activations = forward(LAYERS, x[None])
    (dw1, dz), (dw2, dout) = backward(LAYERS, activations, np.array([label]))  # ∂b is the delta
    z, a, out = x @ w1 + b1, activations[1][0], activations[2][0]
    p, loss, da = softmax(out), cross_entropy(out, label), dout @ w2.T
    told = [
        ("a", a, "a = ReLU(z)", f"ReLU{vector(z)} = {vector(a)}",
         "A negative z switches its unit off."),
        ("p", p, "p = softmax(outputs)", f"softmax{vector(out)} = {vector(p)}",
         "Now they sum to 1."),
        ("loss", np.array(loss), "loss = −log p(right class)",
         f"−log {number(p[label])} = {number(loss)}",
         "The forward pass is done. It kept x and a: the backward pass needs them."),
        ("∂out", dout, "∂outputs = p − y",
         f"{vector(p)} − {vector(one_hot(label, 2))} = {vector(dout)}",
         "Softmax and the log undo each other's slopes. This is ∂b₂ as well."),
        ("∂W₂", dw2, "∂W₂ = aᵀ ∂outputs", f"{vector(a)}ᵀ {vector(dout)} = {_rows(dw2)}",
         "A weight's slope is what came into it, times the slope of what it fed."),
        ("∂a", da, "∂a = ∂outputs W₂ᵀ", f"{vector(dout)} {_rows(w2)}ᵀ = {vector(da)}",
         "The slopes flow back along the same wires, so W₂ is transposed."),
        ("∂z", dz, "∂z = ∂a · (z > 0)", f"{vector(da)} · {vector(1 * (z > 0))} = {vector(dz)}",
         "A unit that was off passes nothing back. This is ∂b₁ as well."),
        ("∂W₁", dw1, "∂W₁ = xᵀ ∂z", f"{vector(x)}ᵀ {vector(dz)} = {_rows(dw1)}",
         "Every weight now has its slope. Together they are the g that an optimizer is given."),
    ]  # fmt: skip
    relu, *rest = (Operation(*line) for line in told)
    start = Operation("x", x, "The input", vector(x), "Press Play, or move the operation slider.")
    return [start, *_sums("z", x, w1, b1, z), relu, *_sums("out", a, w2, b2, out), *rest]


def _sums(name: str, inputs: Array, w: Array, b: Array, results: Array) -> list[Operation]:
    source = "x" if name == "z" else "a"
    return [
        Operation(
            name,
            results[: j + 1],
            f"{'z' if name == 'z' else 'output'}{SUBSCRIPTS[j]} = {source}·w + b",
            " + ".join(
                [
                    *(f"{_term(v)}·{_term(k)}" for v, k in zip(inputs, w[:, j], strict=True)),
                    _term(b[j]),
                ]
            )
            + f" = {number(result)}",
            "Each input times the weight on its wire, plus the unit's bias.",
            j,
        )
        for j, result in enumerate(results)
    ]


def _term(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _rows(matrix: Array) -> str:
    return f"[{'; '.join(vector(row)[1:-1] for row in matrix)}]"
