"""Cut a typed formula into numbers, names and signs, however each was spelt."""

import difflib
import math
import re
import unicodedata
from itertools import groupby
from typing import NamedTuple

from .operations import FUNCTIONS

MOST_CHARACTERS = 500

CONSTANTS = {"pi": math.pi, "e": math.e}
FRACTIONS = {"½": 1 / 2, "⅓": 1 / 3, "⅔": 2 / 3, "¼": 1 / 4, "¾": 3 / 4}
SPELLINGS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys(["×", "·", "⋅", "∙", "•", "∗", ".*"], "*"),
    **dict.fromkeys(["÷", "∕", "⁄", "./"], "/"),
    **dict.fromkeys(["**", "ˆ", ".^"], "^"),
    **{"π": "pi", "√": "sqrt", "∛": "cbrt", "∣": "|", "ln": "log", "logsig": "sigmoid"},
    **{"arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctan2": "atan2", "sgn": "sign"},
    **{"maximum": "max", "minimum": "min", "power": "pow", "fabs": "abs"},
}
# A name that ends in a digit needs its bracket: log2x is not log2(x).
WORD = "|".join(
    re.escape(word) + (r"(?=\s*\()" if word[-1].isdigit() else "")
    for word in sorted([*FUNCTIONS, *CONSTANTS, *SPELLINGS, "x", "y"], key=len, reverse=True)
)
TOKEN = re.compile(
    r"(?P<skip>\s+|(?:np|numpy|math)\.(?=[a-z]))"
    rf"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+−]?[0-9]+)?|[{''.join(FRACTIONS)}])"
    rf"|(?!e[xye](?<!ex(?=p)))(?:{WORD})"  # "ex" may be e·x or a flattened eˣ
    r"|[-+*/^()\[\]{}|,]",
    re.IGNORECASE | re.ASCII,
)
HEADING = re.compile(
    r"\s*(?:(?![xy]\b)[a-z]+\s*(?:\(\s*x\s*(?:,\s*y\s*)?\)\s*)?=|lambda\s+x\s*,\s*y\s*:)",
    re.IGNORECASE,
)


class Token(NamedTuple):
    kind: str  # "number", "x", "y", a constant, a function, a sign, or "end"
    start: int
    end: int
    value: float = 0.0


def tidy(typed: str) -> str:
    """The formula without its "f(x, y) =", with plain letters, and with x² as x^(2)."""
    if len(typed) > MOST_CHARACTERS:
        raise ValueError(
            f"A formula may have {MOST_CHARACTERS} characters, and this one has {len(typed):,}."
        )
    text = ""
    for style, letters in groupby(typed, lambda c: unicodedata.decomposition(c).split(" ")[0]):
        run = "".join(letters)
        if style in ("<super>", "<font>", "<wide>") or run.isspace():
            run = unicodedata.normalize("NFKC", run)
        text += f"^({run})" if style == "<super>" else run
    heading = HEADING.match(text)
    return text[heading.end() if heading else 0 :].strip().removesuffix(";")


def tokenize(text: str) -> list[Token]:
    tokens, at = [], 0
    while at < len(text):
        match = TOKEN.match(text, at)
        if not match:
            raise ValueError(_not_understood(text, at))
        word = match.group().lower()
        if match.lastgroup == "number":
            value = FRACTIONS.get(word) or float(word.replace("−", "-"))
            tokens.append(Token("number", at, match.end(), value))
        elif match.lastgroup != "skip":
            kind = SPELLINGS.get(word, word)
            tokens.append(Token(kind, at, match.end(), CONSTANTS.get(kind, 0.0)))
        at = match.end()
    return [*tokens, Token("end", at, at)]


def _not_understood(text: str, at: int) -> str:
    if text[at] == "=":
        return 'Cannot read "=" here. Give only the height, as in x^2 + y^2 or z = x^2 + y^2.'
    if text[at] == "\\":
        return 'Cannot read "\\". Write the formula without LaTeX, as in sin(x) + (x*y)/2.'
    for word in re.finditer(r"\.?[^\W\d]\w*", text):
        if word.start() <= at < word.end():
            close = difflib.get_close_matches(word.group().lower(), FUNCTIONS, 1)
            hint = f"Did you mean {close[0]}?" if close else f"Functions: {', '.join(FUNCTIONS)}."
            return f'Cannot read "{word.group()}". A formula uses x, y, pi and e. {hint}'
    return f'Cannot read "{text[at]}" in a formula. The signs are + - * / ^ and brackets.'
