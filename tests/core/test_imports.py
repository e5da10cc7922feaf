import ast
import subprocess
import sys
from pathlib import Path

from descentlab import core

CODE = """
import sys, descentlab, descentlab.exercises
print(*sys.modules)
descentlab.exercises.check(descentlab.Adam, "adam")
print(*sys.modules)
"""


def test_neither_the_import_nor_a_check_loads_matplotlib_or_widgets():
    done = subprocess.run([sys.executable, "-c", CODE], capture_output=True, text=True, check=True)
    imported, checked = (set(line.split()) for line in done.stdout.splitlines())
    assert "descentlab.exercises.catalogue" in checked - imported
    assert not checked & {"matplotlib", "ipywidgets", "anywidget", "IPython"}


def test_the_core_imports_only_numpy_and_the_standard_library():
    imported = set()
    for file in Path(core.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                imported.add("." * node.level + (node.module or ""))
    assert {name.split(".")[0] for name in imported} - sys.stdlib_module_names == {"numpy"}
