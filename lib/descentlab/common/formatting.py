"""Numbers and lists as the course writes them."""

from collections.abc import Iterable, Sequence
from math import log10
from typing import Any

SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SYMBOLS = {"lr": "η", "beta": "β", "beta1": "β₁", "beta2": "β₂", "gamma": "γ", "eps": "ε",
           "weight_decay": "λ"}  # fmt: skip


def number(value: Any, digits: int = 3) -> str:
    """`value` to so many significant `digits`, with a true minus sign: −1.5e−8."""
    text = f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−")


def exact(value: Any) -> str:
    """A setting's `value` with all the digits that a person would have typed."""
    return number(value, 12)


def vector(values: Iterable[Any], digits: int = 3) -> str:
    """`values` in brackets, each to so many significant `digits`: (−3, 2.4)."""
    return f"({', '.join(number(value, digits) for value in values)})"


def counted(count: int, thing: str) -> str:
    """So many of a `thing`: "1 step" or "2,000 steps"."""
    return f"{count:,} {thing}{'s' * (count != 1)}"


def listed(words: Sequence[str]) -> str:
    """`words` as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def tick_label(value: float) -> str:
    """`value` for an axis, where very large and very small powers of ten read as 10⁻⁸."""
    if value > 0 and not 1e-2 <= value <= 1e4 and abs(log10(value) - round(log10(value))) < 1e-9:
        return "10" + str(round(log10(value))).translate(SUPERSCRIPT)
    return number(value, 6)
