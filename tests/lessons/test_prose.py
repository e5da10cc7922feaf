"""Every number that a lesson states comes from somewhere that is checked."""

import ast
import re
from decimal import Decimal

import nbformat
import pytest

from descentlab import labs
from descentlab.classroom.lessons import lessons
from descentlab.labs.predict import questions

NUMBER = r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?:e[-−+]?\d+)?"
NOT_FIGURES = [
    r"```.*?```",  # code to paste
    r"(?i)lessons? \d\d(?:(?:,| and| to) \d\d)*",
    r"\[[^\]]*\]\([^)]*\)",  # links
    r"(?m)^# [^\n]*|^\d\. ",  # the title, and the numbers of a list
    r"\\tfrac12|CIFAR-10",
]


def numbers(text):
    return [Decimal(n.replace(",", "").replace("−", "-")) for n in re.findall(NUMBER, text)]


def unbacked(prose, evidence):
    """The numbers in `prose`, besides 0, 1 and 2, that are no rounding of any in `evidence`."""
    for pattern in NOT_FIGURES:
        prose = re.sub(pattern, " ", prose, flags=re.DOTALL)
    known = numbers(evidence)

    def backed(said):
        half_a_unit = Decimal(5).scaleb(said.as_tuple().exponent - 1)
        return any(abs(said - value) <= min(half_a_unit, said / 20) for value in known)

    return {str(said) for said in numbers(prose) if said not in (0, 1, 2) and not backed(said)}


def printed(cell):
    """The text that nbval compares, but for a question, which is itself prose."""
    for output in cell.outputs:
        data = output.get("data", {})
        if "dl-predict" not in data.get("text/html", ""):
            yield output.get("text") or data.get("text/plain", "")


def asked(notebook):
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return [questions()[name] for name in re.findall(r'labs\.predict\(\s*"([\w-]+)"', code)]


def test_the_check_itself_catches_a_wrong_number():
    assert unbacked("f = 0.133, then 4.0e-8 in lesson 03", "0.13349 3.96e−8") == set()
    assert unbacked("f = 0.134, 8 times, 4.0e-9", "0.13349 7 3.96e−8") == {"0.134", "8", "4.0E-9"}


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_every_number_in_the_prose_is_printed_or_is_a_setting(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    evidence = [text for cell in code for text in printed(cell)]
    evidence += [ast.unparse(ast.parse(cell.source)) for cell in code]  # without its comments
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    for question in asked(notebook):
        evidence.append(str(question["case"]))
        prose += [
            question["ask"],
            *(" ".join(pair) for k in ("right", "wrong") for pair in question[k].items()),
        ]
    assert unbacked("\n".join(prose), "\n".join(evidence)) == set()


def test_every_question_is_asked_once_and_has_one_right_answer():
    used = [q["ask"] for path in lessons() for q in asked(nbformat.read(path, as_version=4))]
    assert sorted(used) == sorted(question["ask"] for question in questions().values())
    assert all(len(q["right"]) == 1 and len(q["wrong"]) >= 2 for q in questions().values())


def test_a_question_is_text_not_markup(monkeypatch):
    shown = []
    monkeypatch.setitem(labs.predict.__globals__, "display", lambda what, **_: shown.append(what))
    question = {"ask": "<i>", "right": {"a<b": "&"}, "wrong": {"c": "<script>"}, "case": {}}
    labs.predict(question, labs.Overflow())
    assert "a&lt;b" in shown[0]["text/html"] and "<script>" not in shown[0]["text/html"]
