"""One table, saved and typed in many ways, must give one data set."""

import csv
import io
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import descentlab as dl

HEADER = ["größe", "weight", "soil", "kind"]
ROWS = [
    [f"{1 + i * 0.25:g}", f"{900 + i * i * 7}", ("clay", "tourbe sèche")[i % 2], "abc"[i // 10] * 3]
    for i in range(30)
]


def saved(rows=None, separator=",", **options):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator="\n", **options)
    writer.writerows([HEADER, *ROWS] if rows is None else rows)
    return file.getvalue()


def changed(position, change):
    return [HEADER, *([*r[:position], change(r[position]), *r[position + 1 :]] for r in ROWS)]


def read(file, **options):
    return dl.read_table(file if isinstance(file, bytes) else file.encode(), -1, **options)


def assert_same(data):
    clean = read(CLEAN)
    assert (data.report.rows, data.classes) == (30, ("aaa", "bbb", "ccc"))
    for part in ("train", "validation", "test"):
        np.testing.assert_allclose(getattr(data, part).x, getattr(clean, part).x, atol=1e-6)
        np.testing.assert_array_equal(getattr(data, part).y, getattr(clean, part).y)


def aligned(rows, cell="{:>14}", between=""):
    return "".join(between.join(map(cell.format, row)) + "\n" for row in rows)


CLEAN = saved()
ONE_WORD = [[cell.replace(" ", "-") for cell in row] for row in (HEADER, *ROWS)]
COMMAS = changed(0, lambda cell: cell.replace(".", ","))
SAME = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    **{f"separator {s!r}": saved(separator=s) for s in ";\t|"},
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",\n")},
    "aligned right": aligned(ONE_WORD),
    "aligned left, no header": aligned(ONE_WORD[1:], "{:14}"),
    "aligned, with spaces in cells": aligned([HEADER, *ROWS]),
    "aligned, with decimal commas": aligned(COMMAS[1:]),
    "aligned by tabs": aligned(ONE_WORD, "{}", "\t").replace("clay", "clay\t"),
    "spaces, then a tab": re.sub(r" +(\w+\n)", r"\t\1", aligned(ONE_WORD[1:])),
    "aligned, with commas": aligned(ONE_WORD, "{:14}", ","),
    "single spaces": saved(separator=" "),
    "single spaces and single quotes": saved(separator=" ", quotechar="'"),
    "write.table in R": saved([HEADER, *([i + 1, *r] for i, r in enumerate(ROWS))], " "),
    "single quotes": saved(quotechar="'", quoting=csv.QUOTE_ALL),
    "single quotes on some labels": CLEAN.replace("aaa", "'aaa'", 4).replace("bbb", " 'bbb' "),
    "a comma in single quotes": CLEAN.replace("tourbe sèche", "'tourbe, sèche'"),
    "an apostrophe": CLEAN.replace("clay", "'clay").replace("aaa", "'aaa'"),
    "decimal commas": saved(COMMAS, ";"),
    "quoted decimal commas": saved(COMMAS),
    "thousands with commas": saved(changed(1, lambda cell: f"{int(cell):,}")),
    "thousands with spaces": saved(changed(1, lambda c: f"{int(c):,}".replace(",", "\u202f"))),
    "thousands with points": re.sub(r";(\d)(\d{3});", r";\1.\2;", saved(COMMAS, ";")),
    "currency": saved(changed(1, lambda cell: f"${int(cell):,}.00")),
    "units in cells": saved(changed(0, lambda cell: f"{cell} cm")),
    "units and thousands": saved(changed(1, lambda cell: f"{int(cell):,}g")),
    "exponents": saved(changed(0, lambda cell: f"{float(cell):E}")),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "spaces": CLEAN.replace(",", " , "),
    "letter case": CLEAN.replace("clay", "Clay.", 2).replace("bbb", "BBB", 1),
    "separate accent": CLEAN.replace("è", unicodedata.normalize("NFD", "è"), 1),
    "empty rows": "\n,,,\n" + CLEAN.replace("aaa\n", "aaa\n  \n,,,\n", 1) + ",,,\n\n",
    "no last line end": CLEAN.strip(),
    "header ends in a comma": CLEAN.replace("kind", "kind,"),
    "rows end in a comma": CLEAN.replace("\n", ",\n").replace("kind,", "kind"),
    "sep line": "sep=;\n" + saved(separator=";"),
    "empty first column": saved([["", *row] for row in (HEADER, *ROWS)]),
    "row names from R": saved([HEADER, *([i + 1, *row] for i, row in enumerate(ROWS))]),
    "index from pandas": saved([["", *HEADER], *([i, *row] for i, row in enumerate(ROWS))]),
    "numbers as names": saved([["0", "1", "2", "3"], *ROWS]),
    "years as names": saved([["2019", "2020", "soil", "kind"], *ROWS]),
    "no header": saved(ROWS),
    "no header, decimal commas": saved(COMMAS[1:], ";"),
}
NOTED = {
    'Line 1 is a title, not data: "Plants"': "Plants,,,\n,,,\n" + CLEAN,
    'Line 1 is a title, not data: "Plants by soil 2020"': "Plants, by soil, 2020\n" + CLEAN,
    'Line 2 is a title, not data: "Exported 2020"': "Author,Ann,,\nExported,2020,,\n" + CLEAN,
    'Line 1 is a title, not data: "# a b c d e"': "# a, b, c, d, e\n" + CLEAN,
    'Line 1 is a title, not data: "No header"': "No header\n" + saved(ROWS),
    'Line 1 is a title, not data: "Size Size Place Place"': "Size,Size,Place,Place\n" + CLEAN,
    'Line 2 is a second header, not data: "cm g"': saved([HEADER, ["cm", "g", "", ""], *ROWS]),
    'Line 2 is a second header, not data: "- -"': saved([HEADER, ["-", "-", "", ""], *ROWS]),
    'Line 1 is a title, not data: "Plants of the far north"': (
        "Plants of the far north\n" + aligned(ONE_WORD)
    ),
    'Line 1 is a title, not data: "Plants of the north"': "Plants of the north\n"
    + aligned([[row[0], "", *row[1:]] for row in ONE_WORD], "{}", "\t"),
    "Line 32 is a summary": CLEAN + "Total,86885,,\n",
    "Line 33 is a footnote": f"```csv\n{CLEAN}```\n",
    "comes again, and is skipped, on line 17": saved([HEADER, *ROWS[:15], HEADER, *ROWS[15:]]),
}


@pytest.mark.parametrize("how", SAME)
def test_the_same_table(how):
    assert_same(read(SAME[how]))


@pytest.mark.parametrize("note", NOTED)
def test_lines_that_are_not_data_are_named(note):
    data = read(NOTED[note])
    assert_same(data)
    assert note in repr(data)
    assert "No header" in note or data.report.columns[0].name == "größe"


def test_names_survive_their_encoding():
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert dl.open_table(CLEAN.encode(encoding)).columns == tuple(HEADER)
    russian = "вес,вид\n1,а\n2,б\n".encode("cp1251")
    assert dl.open_table(russian, encoding="cp1251").columns == ("вес", "вид")


def test_headers_of_tables_that_are_all_words_or_all_numbers():
    words = [row[2:] for row in ROWS]
    numbers = [[*row[:2], i % 2] for i, row in enumerate(ROWS)]
    for header, rows in ((["soil", "kind"], words), (["p", "q", "r"], numbers)):
        assert dl.open_table(saved([header, *rows]).encode()).columns == tuple(header)
        assert dl.open_table(saved(rows).encode()).rows == 30


def test_a_first_row_with_gaps_or_a_slip_is_still_data():
    for first in (["", "", "", "aaa"], ["about 1", "900", "clay", "aaa"], ["?", "NA", "", "aaa"]):
        assert read(saved([first, *ROWS[1:]])).report.rows == 30
        assert read(saved([HEADER, first, *ROWS[1:]])).report.rows == 30


@pytest.mark.parametrize(
    "date", ["2020-03-{:02}", "{}/3/2020", "{:02}.03.20 8:15", "{} Mar 2020", "202003{:02}"]
)
def test_dates_are_left_out_however_they_are_spelt(date):
    rows = [["when", *HEADER], *([date.format(1 + i % 5), *row] for i, row in enumerate(ROWS))]
    data = read(saved(rows))
    assert_same(data)
    assert data.report.columns[0] == ("when", "left out", "dates")


def test_a_doubtful_decimal_mark_is_asked_about():
    text = saved([row[1:] for row in changed(1, lambda cell: f"{int(cell):,}")], ";")
    for mark, spelling in ((".", text), (",", text.replace(",", "."))):
        with pytest.raises(ValueError, match=r'"1[,.]012" on line 6 could have a decimal point'):
            read(spelling)
        np.testing.assert_allclose(
            read(spelling, decimal=mark).train.x, read(CLEAN, ignore=[0]).train.x
        )


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        ("1.1 1.10 1.2", "1.1 1.10 1.2"),
        ("1,1 1,10 2", "1.1 1.10 2"),
        ("1.10 1.20 .5 0.5", "0.5 1.10 1.20"),
        ("1 1.0 1.00 2", "1 2"),
        ("1 1 1.0 other", "1 other"),
        (" ".join(f"1.{i}" for i in (1, 10, 11, *range(2, 10))), None),
    ],
)
def test_decimals_tell_classes_apart_but_whole_numbers_are_one_class(written, classes):
    labels = written.split() * 12
    data = read(saved([["a", "kind"], *([i / 7, y] for i, y in enumerate(labels))], ";"))
    assert data.classes == tuple((classes or written).split())


def test_a_measurement_with_uneven_decimals_is_still_regression():
    rows = [[i / 7, f"{i // 2 / 10:.{1 + i % 2}f}"] for i in range(200)]
    assert read(saved([["a", "b"], *rows])).classes == ()


def test_commas_before_aligned_whole_numbers_are_not_decimal_commas():
    rows = [[i % 7, i % 5, i % 3, i % 2] for i in range(60)]
    assert dl.open_table(aligned(["abcd", *rows], "{:<4}", ",").encode()).columns == tuple("abcd")


def test_a_cell_of_several_lines_is_one_cell():
    report = read(CLEAN.replace("clay", '"wet,\nclay"', 1)).report
    assert report.rows == 30 and "runs over several lines, from line 2" in repr(report)


def test_a_short_row_is_kept_and_named():
    report = read(CLEAN.replace("2,1012,clay,aaa", "2,1012")).report
    assert (report.rows, report.unlabelled) == (30, 1)
    assert "Too few cells on line 6" in repr(report)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (" \n", "is empty"),
        (",,\n,,\n", "nothing between"),
        ("a,b,c\n", "no rows of data"),
        (saved([row[:1] for row in ROWS]), "only one column"),
        (CLEAN.replace("1.25", "1,25"), "more cells on line 3"),
        (aligned(ONE_WORD).replace("1012", "    "), "fewer cells on line 6"),
        (CLEAN.replace("1.25", '"1.25'), "Line 3 opens a quote"),
        (CLEAN.replace("clay", '"clay', 2), "Line 2 opens a quote"),
        (b"PK\x03\x04 and so on", "Excel workbook"),
        ("," * 5000 + "x\n", "over the limit of 5,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_files(file, cause):
    with pytest.raises(ValueError, match=cause):
        read(file)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(st.integers(0, len(CLEAN)), st.sampled_from(',;"\n\t -.e9é')), max_size=4)
)
def test_a_damaged_file_is_accounted_for_or_refused(slips):
    text = CLEAN
    for at, character in slips:
        text = text[:at] + character + text[at:]
    try:
        data = read(text)
    except ValueError as error:
        assert type(error) is ValueError  # ours, not one of pandas's
        return
    parts = data.train, data.validation, data.test
    assert sum(len(part.y) for part in parts) + data.report.unlabelled == data.report.rows
    assert all(np.isfinite(part.x).all() for part in parts)
    written = sum(bool("".join(row).strip()) for row in csv.reader(io.StringIO(text)))
    assert data.report.rows + repr(data).count("not data") >= written - 1
