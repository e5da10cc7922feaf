"""A question to answer before touching a lab."""

import tomllib
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from zlib import crc32

from IPython.display import display

from ..live import Lab
from ..live.outputs import keep_with_cell, show_widget
from ..live.widgets import WidgetFactory

QUESTIONS = Path(__file__).parent / "questions"


@cache
def questions() -> dict[str, Any]:
    """Kept out of the notebooks, where the answers would be in plain view."""
    files = (tomllib.loads(file.read_text(encoding="utf-8")) for file in QUESTIONS.glob("*.toml"))
    return {name: question for file in files for name, question in file.items()}


def predict(question: str | dict[str, Any], lab: Lab) -> None:
    """Show a question, a button that sets `lab` to the case that settles it, and the lab.

    `question` is the name of one of the course's, or a dict: `ask` is the question, `right` and
    `wrong` map choices to their explanations, and `case` holds the settings.
    """
    if isinstance(question, str) and question not in questions():
        raise ValueError(f"No question is called {question!r}.")
    asked = questions()[question] if isinstance(question, str) else question
    display({"text/html": _html(asked), "text/plain": asked["ask"]}, raw=True)
    widgets = WidgetFactory()
    keep_with_cell(widgets)
    show_widget(
        widgets.button("Set the lab to this case", lambda: lab.preset(asked["case"]), "dl-live")
    )
    display(lab)


def _html(question: dict[str, Any]) -> str:
    """Plain <details>, so that it also works on GitHub and before the notebook is run."""
    answers = [(choice, "Yes.", why) for choice, why in question["right"].items()]
    answers += [(choice, "No.", why) for choice, why in question["wrong"].items()]
    # A fixed shuffle, so that the right one has no usual place.
    choices = "".join(
        f"<details><summary>{escape(choice)}</summary>"
        f"<p><b>{verdict}</b> {escape(why)}</p></details>"
        for choice, verdict, why in sorted(answers, key=lambda answer: crc32(answer[0].encode()))
    )
    return (
        f'<div class="dl-predict"><p><b>Predict first.</b> {escape(question["ask"])} '
        f"<i>Choose one.</i></p>{choices}</div>"
    )
