"""Which two names in a typed formula may be its variables."""

import re
from typing import NamedTuple

USUAL_PAIRS = ("xy", "wb", "ab", "uv", "mb", "pq", "αβ")
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
INDEX = r"(?:_?[0-9]+|_\{[0-9]+\}|[₀-₉]+)"
STEM = r"(?:theta|beta|[^\W\d_₀-₉])"
NAME = rf"[^\W\d_₀-₉]+{INDEX}?"
ARGUMENTS = rf"(?P<first>{NAME})\s*(?:,\s*(?P<second>{NAME})\s*)?"
HEADINGS = (
    re.compile(rf"\s*(?P<height>[^\W\d_]+)\s*(?:\(\s*{ARGUMENTS}\)\s*)?="),
    re.compile(rf"\s*lambda\s+{ARGUMENTS}:"),
)


class Variable(NamedTuple):
    """A variable's name for its axis, and a regular expression for all its spellings."""

    name: str
    pattern: str


Pair = tuple[Variable, Variable]


def split_heading(text: str) -> tuple[str, list[Pair]]:
    """`text` without its "f(w, b) =", and the pairs of variables to try on it, likeliest first."""
    heading = next(filter(None, (pattern.match(text) for pattern in HEADINGS)), None)
    names = heading.groupdict() if heading else {}
    body = text[heading.end() if heading else 0 :].strip().removesuffix(";")
    first, second, height = (names.get(key) or "" for key in ("first", "second", "height"))
    if height.lower() in ("x", "y"):  # y = x^2 is a curve, not a surface
        return text, [_pair("x", "y")]
    if second:
        if re.fullmatch(_variable(first).pattern, second, re.IGNORECASE):
            raise ValueError(f'Cannot read "{first}, {second}": the variables need two names.')
        return body, [_pair(first, second)]
    pairs = [*(_pair(*letters) for letters in USUAL_PAIRS), *_indexed_pairs(body)]
    pairs += [_pair(first, "y")] if first else []
    return body, [pair for pair in pairs if height not in (pair[0].name, pair[1].name)]


def _indexed_pairs(text: str) -> list[Pair]:
    """x1 and x2, θ₀ and θ₁ and the like, for each name in `text` that has an index."""
    pairs = []
    for name in re.finditer(rf"(?P<stem>{STEM})(?P<index>{INDEX})", text, re.IGNORECASE):
        stem, index = name["stem"], name["index"]
        if index == "2":  # on its own, x2 may be an x² or a 2x that lost its shape
            continue
        digits = SUBSCRIPTS if index[0] in SUBSCRIPTS else "0123456789"
        numbered = [stem + re.sub("[0-9₀-₉]+", digits[n], index) for n in range(3)]
        pairs += [_pair(*numbered[1:]), _pair(*numbered[:2])]
    return pairs


def _pair(first: str, second: str) -> Pair:
    return _variable(first), _variable(second)


def _variable(name: str) -> Variable:
    stem, index = re.sub(f"{INDEX}$", "", name), re.search("[0-9₀-₉]+", name)
    pattern = "(?:θ|theta)" if stem.lower() in ("θ", "theta") else re.escape(stem)
    if index:
        n = index[0].translate(str.maketrans(SUBSCRIPTS, "0123456789"))
        low = n.translate(str.maketrans("0123456789", SUBSCRIPTS))
        pattern += rf"(?:_?{n}|_\{{{n}\}}|{low})(?![0-9₀-₉])"
    return Variable(name, pattern)
