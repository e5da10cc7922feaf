"""Cut a typed formula into numbers, names and signs, however each was spelt."""

import difflib
import math
import re
import unicodedata
from itertools import groupby
from typing import NamedTuple

from .operations import FUNCTIONS
from .variables import Pair, split_heading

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
NUMBER = rf"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+−]?[0-9]+)?|[{''.join(FRACTIONS)}]"
SIGN = r"[-+*/^()\[\]{}|,]"
WORDS = sorted([*FUNCTIONS, *CONSTANTS, *SPELLINGS], key=len, reverse=True)
# A name that ends in a digit needs its bracket: log2x is not log2(x).
WORD = "|".join(re.escape(word) + r"(?=\s*\()" * word[-1].isdigit() for word in WORDS)
PLAIN = re.compile(
    rf"(?P<skip>\s+|(?:np|numpy|math)\.(?=[a-z]))|(?P<number>{NUMBER})|{WORD}|{SIGN}",
    re.IGNORECASE | re.ASCII,
)


class Token(NamedTuple):
    """A piece of the formula, and where it stands in the text."""

    kind: str  # "number", a constant, a function, a sign, "end", or "x" and "y" for the variables
    start: int
    end: int
    value: float = 0.0


def tokenize(typed: str) -> tuple[str, list[Token], tuple[str, str]]:
    """The `typed` formula without its heading, that text's tokens, and its variables' names."""
    text, pairs = split_heading(_plain_letters(typed))
    furthest = -1
    for pair in pairs:
        tokens = _tokens(text, pair)
        names = pair[0].name, pair[1].name
        if tokens[-1].start == len(text):
            return text, tokens, names
        if tokens[-1].start > furthest:
            furthest, best = tokens[-1].start, names
    raise ValueError(_not_understood(text, furthest, best))


def _plain_letters(typed: str) -> str:
    """The formula with plain letters for styled ones, and with x² as x^(2)."""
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
    return text


def _tokens(text: str, pair: Pair) -> list[Token]:
    """The tokens, with `pair` as the variables. "end" stands where the reading had to stop."""
    # The longer name goes first, so that with w and w2 as the variables, w2 is not w·2.
    named = sorted(zip("xy", pair, strict=True), key=lambda item: -len(item[1].name))
    variables = re.compile("|".join(f"(?P<{k}>{v.pattern})" for k, v in named), re.IGNORECASE)
    for variable in pair:
        if variable.name.lower() in WORDS:
            raise ValueError(f'Cannot read "{variable.name}" as a variable: it has a meaning.')
    tokens, at = [], 0
    while match := _longer(PLAIN.match(text, at), variables.match(text, at)):
        word, end = match.group().lower(), match.end()
        if match.lastgroup in ("x", "y") and re.match("[0-9]", text[end:]):
            break  # x2 is not x·2
        if word == "e" and (variables.match(text, end) or text[end : end + 1] in ("e", "E")):
            break  # "ex" may be e·x or a flattened eˣ
        if word in ("asin", "acos", "atan") and variables.fullmatch("a"):
            raise ValueError(f'Cannot read "{word}": write a {word[1:]} or arc{word[1:]}.')
        if match.lastgroup == "number":
            value = FRACTIONS.get(word) or float(word.replace("−", "-"))
            tokens.append(Token("number", at, end, value))
        elif match.lastgroup != "skip":
            kind = match.lastgroup or SPELLINGS.get(word, word)
            tokens.append(Token(kind, at, end, CONSTANTS.get(kind, 0.0)))
        at = end
    return [*tokens, Token("end", at, at)]


def _longer(*matches: re.Match[str] | None) -> re.Match[str] | None:
    return max(filter(None, matches), key=lambda match: match.end(), default=None)


def _not_understood(text: str, at: int, names: tuple[str, str]) -> str:
    if text[at] == "=":
        return 'Cannot read "=" here. Give only the height, as in x^2 + y^2 or z = x^2 + y^2.'
    if text[at] == "\\":
        return 'Cannot read "\\". Write the formula without LaTeX, as in sin(x) + (x*y)/2.'
    for word in re.finditer(r"\.?[^\W\d]\w*", text):
        if word.start() <= at < word.end():
            if name := re.match(r"[^\W\d_][0-9]+", text[at:]):
                return (
                    f'Cannot read "{name[0]}": a * or ^ is missing before the number. '
                    "Numbered variables come as a pair, such as x1 and x2."
                )
            close = difflib.get_close_matches(word.group().lower(), FUNCTIONS, 1)
            hint = f"Did you mean {close[0]}?" if close else f"Functions: {', '.join(FUNCTIONS)}."
            if len(word.group()) <= 2:
                hint = "To use other names, begin with them: f(s, t) = …"
            return (
                f'Cannot read "{word.group()}". A formula has pi, e and two variables, '
                f"such as {' and '.join(names)}. {hint}"
            )
    return f'Cannot read "{text[at]}" in a formula. The signs are + - * / ^ and brackets.'
