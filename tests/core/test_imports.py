import subprocess
import sys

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
