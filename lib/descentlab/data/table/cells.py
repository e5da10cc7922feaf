"""Parse one cell: a number in any usual notation, a date, a word or a missing value."""

import math
import re
import unicodedata

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
MISSING = {"", "na", "n/a", "n.a", "nan", "<na>", "null", "?", "\\n", *SPREADSHEET_ERRORS}
# "None" and "-" can be real classes, but they are never numbers.
MISSING_NUMBER = MISSING | {"none", "missing", "unknown", "-", "--", ".", "inf", "-inf", "infinity"}

INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
SINGLE_QUOTED = re.compile(r"b?['‘] ?([^'‘’]*?) ?['’]")  # b'yes' is how Python prints bytes
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
PLAIN_SIGNS = FULL_WIDTH | str.maketrans("‘’“”–—−", "''\"\"---")
NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
CURRENCY_OR_PERCENT = re.compile(r" ?[$€£¥₹%] ?")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    r"(?:[a-z]{3,9},? )?"  # a weekday
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}|\d{4}年\d\d?月\d\d?日"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- ]{MONTH},?[- ]\d{{2,4}}|{MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    r"|(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))"
    r"(?:,?[ t]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)


def clean(cell: str) -> str:
    """`cell` as text to show: single spaces, nothing invisible and no single quotes round it."""
    text = " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", cell)).split())
    return match[1] if text[-1:] in "'’" and (match := SINGLE_QUOTED.fullmatch(text)) else text


def normalise(text: str, keep_case: bool = False) -> str:
    """One form for each spelling of `text`: male, "male." and, unless `keep_case`, Male."""
    text = text.translate(PLAIN_SIGNS).rstrip(".") or text
    if text.endswith(".0") and text[:-2].isdecimal():  # among words too, 1.0 is 1
        text = text[:-2]
    return text if keep_case else text.casefold()


def parse_number(text: str, mark: str) -> float:
    """A clean `text` as a number whose decimal mark is `mark`, or NaN if it is not one."""
    text = CURRENCY_OR_PERCENT.sub("", text.translate(PLAIN_SIGNS))
    if not NUMBER[mark].fullmatch(text):
        return math.nan
    value = float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
    return value if math.isfinite(value) else math.nan


def is_number(text: str) -> bool:
    """Whether `text` is a number, with either decimal mark."""
    return any(not math.isnan(parse_number(text, mark)) for mark in NUMBER)


def is_word(text: str) -> bool:
    """Whether `text` is neither a number nor a missing one."""
    return normalise(text) not in MISSING_NUMBER and not is_number(text)


def quoted(text: str) -> str:
    """`text` in quotes for a message, shortened if it is long."""
    return f'"{text}"' if len(text) <= 40 else f'"{text[:39]}…"'
