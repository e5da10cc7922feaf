"""Set up Descent Lab and open its first lesson.

python start.py         open JupyterLab; any options are passed on to it
python start.py test    run the tests; any options are passed on to pytest
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed"  # written last, so it is there only after a whole install


def install() -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = f"{ROOT}\n{hashlib.sha256(wanted).hexdigest()}"
    found = STAMP.read_text(encoding="utf-8") if STAMP.exists() and PYTHON.exists() else ""
    if found == stamp:
        return
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    if found.startswith(f"{ROOT}\n"):
        STAMP.unlink()  # an upgrade: keep whatever else the student has installed
    else:  # new, moved or interrupted: a half-written package could pass for a whole one
        run(
            [sys.executable, "-m", "venv", "--clear", str(VENV)],
            "Could not make .venv. On Debian or Ubuntu, install python3-venv first.",
        )
    run(
        [str(PYTHON), "-m", "pip", "install", "-r", "requirements.txt"],
        "The install failed, as shown above. Check the network, then run this again.",
    )
    STAMP.write_text(stamp, encoding="utf-8")


def run(command: "list[str]", complaint: str) -> None:
    if subprocess.call(command, cwd=ROOT):
        sys.exit(complaint)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file must explain itself to any Python
        sys.exit(f"Descent Lab needs Python 3.11 or later. This is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    try:
        install()
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run this again to finish the install.")
    if arguments[:1] == ["test"]:
        command = ["pytest", "-n", "2", "--dist", "loadscope", *arguments[1:]]
    else:
        lesson = ROOT / "notebooks" / "00-start-here.ipynb"
        command = ["jupyterlab", str(lesson), f"--ServerApp.root_dir={ROOT}", *arguments]
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    child = subprocess.Popen([PYTHON, "-m", *command], cwd=ROOT, env={**os.environ, "PATH": path})
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the child, which asks first
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
