"""Fill a rule's equations in with the numbers of one step. They come from its docstring."""

import inspect
import re
from typing import Any

import numpy as np

from ...common.formatting import SYMBOLS, exact, vector
from ...core.arrays import Array
from ...surfaces.tracing import Trace

# A letter, perhaps with a hat or an index; a number; or a sign.
TOKEN = re.compile(r"(?P<name>[a-zα-ω]\u0302?[₁₂]?)|(?P<number>\d+)|[−+/√²ᵗ() ]")
IN_PYTHON = {"−": "-", "²": "**2", "ᵗ": "**t"}


def filled_in(trace: Trace, t: int) -> list[tuple[str, str]]:
    """(equation, its numbers) for step `t` of `trace`. Empty unless they give the step it took."""
    rule = trace.optimizer
    values: dict[str, Any] = {SYMBOLS.get(k, k): v for k, v in rule.settings.items()}
    values |= {"θ": trace.thetas[t - 1], "g": trace.gradients[t - 1], **vars(trace.states[t - 1])}
    lines = []
    try:
        for equation in equations_of(rule):
            target, right_side = re.split(" [←=] ", equation)
            numbers, values[target] = _evaluate(right_side, values, t)
            lines.append((equation, f"{numbers} = {vector_text(values[target])}"))
    except (KeyError, ValueError, SyntaxError, TypeError):  # prose, or notation that is not ours
        return []
    agrees = np.allclose(values["θ"], trace.thetas[t], rtol=1e-9, atol=0, equal_nan=True)
    return lines if agrees else []


def equations_of(rule: Any) -> list[str]:
    """The first paragraph of the `rule`'s docstring, with ε and the corrections as it has them."""
    text = (inspect.getdoc(type(rule)) or "").split("\n\n")[0]
    equations = re.split(r",\s+", text.strip())
    if rule.settings.get("correct_bias") is False:
        equations = [e.replace("\u0302", "") for e in equations if " = " not in e]
    if "eps_inside" in rule.settings:
        place = r"√(\1 + ε)" if rule.eps_inside else r"(√\1 + ε)"
        equations = [re.sub(r"(?:√\(|\(√)(\S+) \+ ε\)", place, e) for e in equations]
    return equations


def vector_text(values: Array) -> str:
    """`values` to four digits. Rounding dust such as 9.5e−20, beside a real number, shows as 0."""
    size = abs(values)
    return vector(np.where((size < 1e-12) & (size < 1e-12 * size.max()), 0, values), 4)


@np.errstate(all="ignore")
def _evaluate(right_side: str, values: dict[str, Any], t: int) -> tuple[str, Array]:
    """`right_side` with numbers for its letters, and its value."""
    if TOKEN.sub("", right_side):
        raise ValueError(right_side)
    shown, python, previous = "", "", " "
    for token in TOKEN.finditer(right_side):
        text, name = token.group(), token["name"]
        if (name or text in "(√") and previous[-1] not in " (/√":  # βv means β·v
            shown, python = shown + "·", python + "*"
        if name:
            value = values[name]
            shown += vector_text(value) if np.ndim(value) else exact(value)
            python += f"(values[{name!r}])"
        else:
            shown += f"^{t}" if text == "ᵗ" else text
            python += "sqrt" if text == "√" else IN_PYTHON.get(text, text)
        previous = text
    return shown, eval(python, {"values": values, "t": t, "sqrt": np.sqrt})  # only TOKENs got here
