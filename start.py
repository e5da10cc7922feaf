"""Set up Descent Lab and open its first lesson.

python start.py           open JupyterLab; any options are passed on to it
python start.py install   only install
python start.py test      add the test tools and run the tests; any options are passed on to pytest
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed"  # there only while .venv is whole: ROOT, then what has been installed
SLOW_IMPORTS = "jupyterlab.labapp, ipykernel.kernelapp, anywidget, matplotlib.figure, pandas, sympy"
# This is `python -m jupyterlab`, 0.7 s sooner. An optional part of jsonschema takes that long to
# import, and it checks only the format "iri", which Jupyter's schemas do not use.
JUPYTERLAB = (
    "import runpy, sys; sys.modules['rfc3987_syntax'] = None; "
    "runpy.run_module('jupyterlab', run_name='__main__', alter_sys=True)"
)
SNAPS = Path("/snap")

# What venv or pip prints, and what it means. The first match counts: a pip that cannot connect
# goes on to say that it found no such package.
CAUSES = {
    r"No space left on device|not enough space on the disk|Disk quota exceeded|WinError 112": (
        "A disk is full, or your quota is used up. The install needs about 1 GB in this folder, "
        "and 300 MB for temporary files."
    ),
    r"ensurepip is not|No module named '?(venv|ensurepip)": (
        "This Python lacks venv or ensurepip. On Debian or Ubuntu: sudo apt install python3-venv"
    ),
    r"Windows Long Path support": (
        "A path may be too long for Windows. Move this folder to a short one, such as C:\\course."
    ),
    r"(ERROR|Error):.*(Permission denied|Access is denied|Read-only file system)": (
        "The system refused access to the file named above."
    ),
    r"Retry\(total=0.*CERTIFICATE_VERIFY_FAILED|problem confirming the ssl certificate": (
        "pip could not make a secure connection to its package index. If your network inspects "
        "traffic, set PIP_CERT to its certificate file, or use another network."
    ),
    r"Retry\(total=0|Max retries exceeded|(?m:^\S*ReadTimeoutError)|incomplete-download": (
        "pip could not reach its package index, or lost the connection. Check the network and "
        "any proxy."
    ),
    r"No matching distribution found for (?P<package>\S+)": (
        "pip found no wheel (a ready-built package) of {package} for {python}. Either there is "
        "none, or the index that pip uses does not offer it. docs/classroom.md lists the systems "
        "that have every wheel. To change to another Python, delete .venv first."
    ),
}


def install(requirements: str) -> None:
    """Make .venv hold what the file `requirements` lists, unless it does already."""
    wanted = digest(requirements)
    if wanted in installed():
        return
    print(f"Installing {requirements} into .venv. This takes a few minutes, once.", flush=True)
    # An upgrade keeps whatever else the student has installed. But in a .venv that was moved or
    # interrupted, a half-written package could pass for a whole one.
    if not (installed() and describe_python()):
        STAMP.unlink(missing_ok=True)
        run([sys.executable, "-m", "venv", "--clear", str(VENV)])
    # With wheels alone, a missing one is named at once, rather than by a compiler's errors.
    pip = [str(PYTHON), "-m", "pip", "install", "--only-binary", ":all:"]
    # pip would compile every module, 200 MB in all. Importing compiles just those that are used.
    run([*pip, "--no-compile", "-r", requirements])
    run([str(PYTHON), "-c", f"import {SLOW_IMPORTS}"])
    done = [str(ROOT), wanted, digest("requirements.txt")]  # the test tools' file includes these
    STAMP.write_text("\n".join(done), encoding="utf-8")


def digest(requirements: str) -> str:
    """A checksum of the files that decide what an install of `requirements` does."""
    names = (requirements, "pyproject.toml", "tools/editable_hook.py")
    return hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in names)).hexdigest()


def installed() -> "list[str]":
    """The digests of what .venv holds; none if it is missing, unfinished or has been moved."""
    if not (STAMP.exists() and PYTHON.exists()):
        return []
    root, *digests = STAMP.read_text(encoding="utf-8").split("\n")
    return digests if root == str(ROOT) else []


def describe_python() -> str:
    """The version and platform of .venv's Python, or "" if it does not start."""
    code = "import sysconfig as s; print('Python', s.get_python_version(), 'on', s.get_platform())"
    try:
        return subprocess.run([PYTHON, "-c", code], capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def run(command: "list[str]") -> None:
    """Run a step of the install with its output on view. If it fails, exit and say why."""
    output = b""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdout=pipe, stderr=subprocess.STDOUT) as child:
        for line in child.stdout or ():
            # Until this line pip only downloads, so a failure leaves a working .venv as it was.
            if line.startswith(b"Installing collected packages"):
                STAMP.unlink(missing_ok=True)
            output += line
            sys.stdout.buffer.write(line)
            sys.stdout.flush()
    if child.returncode:
        sys.exit(f"\nThe install failed. {explain(output.decode(errors='replace'))}")


def explain(output: str) -> str:
    """The cause of the failure that printed `output`, as far as it can be told."""
    for pattern, cause in CAUSES.items():
        found = re.search(pattern, output)
        if found:
            return cause.format(python=describe_python(), **found.groupdict())
    free = shutil.disk_usage(ROOT).free // 10**6
    return "See the messages above." + (f" This disk has only {free} MB free." * (free < 1000))


def snap_settings() -> "dict[str, str]":
    """Environment variables that let a snap browser, as on Ubuntu, open JupyterLab.

    Jupyter hands the browser its token in a file under ~/.local, and a snap may read only those
    folders of the home folder that are not hidden. So move the file. Without one, the token would
    be on the browser's command line, where the computer's other users can see it.
    """
    if not SNAPS.is_dir():
        return {}
    home = Path.home().resolve()
    if home in ROOT.parents and not ROOT.relative_to(home).parts[0].startswith("."):
        return {"JUPYTER_RUNTIME_DIR": str(VENV / "runtime")}
    print("If the browser cannot open its file, give it the http address below.", flush=True)
    return {}


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file must explain itself to any Python
        sys.exit(f"Descent Lab needs Python 3.11 or later. This is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    testing = arguments[:1] == ["test"]
    try:
        install("requirements-test.txt" if testing else "requirements.txt")
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run this again to finish the install.")
    except OSError as error:
        sys.exit(f"The install failed: {error}")
    if arguments[:1] == ["install"]:
        return 0
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    environment = {**os.environ, "PATH": path}
    if testing:
        command = ["-m", "pytest", "-n", "2", "--dist", "loadscope", *arguments[1:]]
    else:
        lesson = ROOT / "notebooks" / "00-start-here.ipynb"
        command = ["-c", JUPYTERLAB, str(lesson), f"--ServerApp.root_dir={ROOT}", *arguments]
        environment = {**snap_settings(), **environment}
    child = subprocess.Popen([PYTHON, *command], cwd=ROOT, env=environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the child, which asks first
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
