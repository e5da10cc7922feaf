"""Each rule's equations, filled in with the numbers of one step."""

from typing import Any

import numpy as np

from ...core import optimizers
from ...core.arrays import Array
from ...surfaces.tracing import Trace
from .terrain import number, pair

# A line is: the equation, its right side with slots, and the slot that holds its result.
# {v} is the memory before the step and {v_} after it.
HEAVY = ("u ← βu + ηg", "{beta}·{u} + {lr}·{g}", "u_")
MOMENTS = [
    ("m ← β₁m + (1 − β₁)g", "{beta1}·{m} + (1 − {beta1})·{g}", "m_"),
    ("v ← β₂v + (1 − β₂)g²", "{beta2}·{v} + (1 − {beta2})·{g}²", "v_"),
]
CORRECTIONS = [
    ("m̂ = m/(1 − β₁ᵗ)", "{m_}/(1 − {beta1}^{t})", "m_hat"),
    ("v̂ = v/(1 − β₂ᵗ)", "{v_}/(1 − {beta2}^{t})", "v_hat"),
]
LINES = {
    optimizers.GradientDescent: [("θ ← θ − ηg", "{theta} − {lr}·{g}", "theta_")],
    optimizers.Momentum: [
        ("v ← βv + (1 − β)g", "{beta}·{v} + (1 − {beta})·{g}", "v_"),
        ("θ ← θ − ηv", "{theta} − {lr}·{v_}", "theta_"),
    ],
    optimizers.HeavyBall: [HEAVY, ("θ ← θ − u", "{theta} − {u_}", "theta_")],
    optimizers.Nesterov: [
        HEAVY,
        ("θ ← θ − (βu + ηg)", "{theta} − ({beta}·{u_} + {lr}·{g})", "theta_"),
    ],
}


def filled_in(run: Trace, t: int) -> list[tuple[str, str]]:
    """(equation, its numbers) for step t. Empty for a rule that is not the course's."""
    before, after = vars(run.states[t - 1]), vars(run.states[t])
    vectors = {"theta": run.thetas[t - 1], "theta_": run.thetas[t], "g": run.gradients[t - 1]}
    vectors |= before | {f"{name}_": value for name, value in after.items()}
    rule: Any = run.optimizer
    lines = _lines(rule)
    if not lines:
        return []
    if CORRECTIONS[0] in lines:
        vectors["m_hat"] = after["m"] / (1 - rule.beta1**t)
        vectors["v_hat"] = after["v"] / (1 - rule.beta2**t)
    slots = {name: vector(value) for name, value in vectors.items()}
    slots |= {name: number(value, 6) for name, value in rule.settings.items()} | {"t": str(t)}
    return [
        (symbols, f"{sum_.format(**slots)} = {slots[result]}") for symbols, sum_, result in lines
    ]


def vector(values: Array) -> str:
    """A number that is nothing beside its partner, such as 9.5e−20, only distracts."""
    return pair(
        np.where(abs(values) < 1e-12 * np.nan_to_num(abs(values), posinf=0).max(), 0, values), 4
    )


def _lines(rule: Any) -> list[tuple[str, str, str]]:
    kind = type(rule)
    if kind is optimizers.Adagrad:
        return [("v ← v + g²", "{v} + {g}²", "v_"), _divided(rule, "g", "g", "v", "v_")]
    if kind is optimizers.RMSProp:
        average = ("s ← γs + (1 − γ)g²", "{gamma}·{s} + (1 − {gamma})·{g}²", "s_")
        return [average, _divided(rule, "g", "g", "s", "s_")]
    if kind in (optimizers.Adam, optimizers.AdamW):
        if rule.correct_bias:
            return [*MOMENTS, *CORRECTIONS, _divided(rule, "m̂", "m_hat", "v̂", "v_hat")]
        return [*MOMENTS, _divided(rule, "m", "m_", "v", "v_")]
    return LINES.get(kind, [])


def _divided(
    rule: Any, top: str, top_slot: str, under: str, under_slot: str
) -> tuple[str, str, str]:
    root = "√({} + {})" if rule.eps_inside else "(√{} + {})"
    decays = isinstance(rule, optimizers.AdamW)
    theta, theta_slot = (
        ("(1 − ηλ)θ", "(1 − {lr}·{weight_decay})·{theta}") if decays else ("θ", "{theta}")
    )
    return (
        f"θ ← {theta} − η{top}/{root.format(under, 'ε')}",
        f"{theta_slot} − {{lr}}·{{{top_slot}}}/{root.format(f'{{{under_slot}}}', '{eps}')}",
        "theta_",
    )
