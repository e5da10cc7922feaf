"""What one cell says, however it was typed."""

import math
import re
import unicodedata

ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
MISSING = {"", "na", "n/a", "n.a", "nan", "<na>", "null", "?", "\\n", *ERRORS}
# "None" and "-" can be real classes, but they are never numbers.
NO_NUMBER = MISSING | {"none", "missing", "unknown", "-", "--", ".", "inf", "-inf", "infinity"}

INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
PLAIN_SIGNS = FULL_WIDTH | str.maketrans("‘’“”–—−", "''\"\"---")
NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
UNIT = re.compile(r" ?[$€£¥₹%] ?")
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
    """The text to show: one form of each letter, single spaces, nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", cell)).split())


def key(text: str, keep_case: bool = False) -> str:
    """Cleaned texts with the same key are spellings of one thing: Male, male and "male."."""
    text = text.translate(PLAIN_SIGNS).rstrip(".") or text
    return text if keep_case else text.casefold()


def number(text: str, mark: str) -> float:
    """A cleaned text as a number whose decimal mark is `mark`, or NaN if it is not one."""
    text = UNIT.sub("", text.translate(PLAIN_SIGNS))
    if not NUMBER[mark].fullmatch(text):
        return math.nan
    value = float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
    return value if math.isfinite(value) else math.nan


def is_number(text: str) -> bool:
    return any(not math.isnan(number(text, mark)) for mark in NUMBER)


def is_word(text: str) -> bool:
    return key(text) not in NO_NUMBER and not is_number(text)


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 40 else f'"{text[:39]}…"'
