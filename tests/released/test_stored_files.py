"""What users kept from release 0.1.0 still works. regenerate.py says how stored/ was made."""

import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from descentlab import labs, study
from descentlab.classroom import lessons
from descentlab.classroom.command import main

STORED = Path(__file__).parent / "stored"
NOTEBOOKS = sorted(path.name for path in STORED.glob("lessons/*.ipynb"))
# A lab shows an exception instead of raising it, so keep every lab to ask it afterwards.
KEEP_LABS = """
from descentlab.live import Lab
Lab.made = []
Lab.__new__ = lambda cls, *_, **__: Lab.made.append(object.__new__(cls)) or Lab.made[-1]
"""
CHECK_LABS = """
import descentlab.live
made = descentlab.live.Lab.made
assert made, "The lesson made no lab."
assert not (errors := [(type(lab).__name__, lab.error) for lab in made if lab.error]), errors
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "lessons", tmp_path / "lessons")


def test_all_13_notebooks_are_stored():
    assert [name[:2] for name in NOTEBOOKS] == [f"{number:02}" for number in range(13)]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_released_notebook_runs_without_an_error_or_a_warning(folder, name):
    notebook = nbformat.read(folder / name, as_version=4)
    first, last = map(nbformat.v4.new_code_cell, (KEEP_LABS, CHECK_LABS))
    notebook.cells = [first, *notebook.cells, last]
    NotebookClient(notebook, store_widget_state=False).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


def test_an_upgrade_updates_untouched_files_and_keeps_edited_ones(folder, capsys):
    edited = {name: (folder / name).read_bytes() + b"\n" for name in (NOTEBOOKS[3], "orchard.csv")}
    for name, content in edited.items():
        (folder / name).write_bytes(content)
    for _ in range(2):
        main(["copy", "--folder", str(folder)])
        for original in lessons.ORIGINALS.glob("*.*"):
            if original.is_file():
                expected = edited.get(original.name, original.read_bytes())
                assert (folder / original.name).read_bytes() == expected
        assert "descentlab restore 03" in capsys.readouterr().out


def test_a_released_study_opens_with_every_number():
    saved = json.loads((STORED / "study/study.json").read_text("utf-8"))
    results = study.recorded(STORED / "study")
    searches = [*results.searches["MNIST sample"].values(), results.classic]
    assert results.versions == saved["versions"]
    for search, kept in zip(searches, [*saved["searches"], saved["classic"]], strict=True):
        assert search.settings.items() >= kept["settings"].items()
        assert search.best_rate == kept["best_rate"]
        assert search.test_accuracy.tolist() == kept["test_accuracy"]
        for rate, trial in zip(kept["settings"]["rates"], kept["trials"], strict=True):
            assert list(search.trials[rate].diverged) == trial.pop("diverged")
            for curve, values in trial.items():
                found = getattr(search.trials[rate], curve)
                np.testing.assert_array_equal(found, np.array(values, float))


def test_a_released_study_is_printed_and_drawn():
    results = study.recorded(STORED / "study")
    lab = labs.RecordedStudy(results)
    assert "Adagrad" in repr(results) and "Adagrad" in repr(lab)
    assert lab.error == ""
