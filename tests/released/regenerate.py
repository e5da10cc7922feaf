"""Write stored/ with the code of release 0.1.0, so that the tests need no git history.

git worktree add ../release 2688335
PYTHONPATH=../release/lib python tests/released/regenerate.py
"""

import json
import re
import shutil
import tempfile
from pathlib import Path

import nbformat

import descentlab as dl
from descentlab.classroom import lessons
from descentlab.study import Plan
from descentlab.study.command import run_study

STORED = Path(__file__).parent / "stored"
RELEASE = Path(dl.__file__).parents[2]


def store_lessons():
    """A student's folder and its record, from notebooks without outputs to keep it small."""
    with tempfile.TemporaryDirectory() as temporary:
        lessons.ORIGINALS = shutil.copytree(lessons.ORIGINALS, Path(temporary, "originals"))
        for path in lessons.lessons():
            notebook = nbformat.read(path, as_version=4)
            for cell in notebook.cells:
                if cell.cell_type == "code":
                    cell.outputs, cell.execution_count = [], None
            nbformat.write(notebook, path)
        lessons.hand_out(STORED / "lessons")


def store_study():
    """A short study, in which the largest rate diverges."""
    optimizers = (dl.GradientDescent(), dl.Momentum(), dl.Adagrad(), dl.RMSProp(), dl.Adam())
    plans = [Plan("mnist", False, rule, (0.001, 0.1, 1e4), (0, 1), 2) for rule in optimizers]
    classic = Plan("mnist", False, dl.GradientDescent(), (0.001,), (0,), 3, 32)
    run_study(plans, classic, STORED / "study")


def store_manual():
    """Each page's blocks of Python, and the dotted names that appear anywhere in it."""
    manual = {}
    for page in [RELEASE / "README.md", *sorted(RELEASE.glob("docs/*.md"))]:
        text = page.read_text("utf-8")
        blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
        names = re.findall(r"(?<![\w/.])(?:dl|labs|study|descentlab)(?:\.\w+)+", text)
        manual[page.name] = {
            "blocks": [block.splitlines() for block in blocks],
            "names": sorted({name for name in names if not name.endswith((".md", ".json"))}),
        }
    (STORED / "manual.json").write_text(json.dumps(manual, indent=1, ensure_ascii=False), "utf-8")


if __name__ == "__main__":
    if (RELEASE / "lib/descentlab/core").exists():
        raise SystemExit(f"{RELEASE} is not the release.\n{__doc__}")
    for folder in ("lessons", "study"):
        shutil.rmtree(STORED / folder, ignore_errors=True)
    store_lessons()
    store_study()
    store_manual()
