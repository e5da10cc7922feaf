"""start.py's decisions and messages. tools/check_install.py tries a real install."""

import hashlib
import importlib.util
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STUDENT, TOOLS = "requirements.txt", "requirements-test.txt"
CHANGING = "Installing collected packages: numpy"


@pytest.fixture
def start(tmp_path):
    """start.py, in a checkout of its own."""
    root = tmp_path / "José"
    (root / "tools").mkdir(parents=True)
    for name in ("start.py", STUDENT, TOOLS, "pyproject.toml", "tools/editable_hook.py"):
        shutil.copy(ROOT / name, root / name)
    spec = importlib.util.spec_from_file_location("start", root / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def printing(text, status):
    return [sys.executable, "-I", "-S", "-c", f"print({text!r}); raise SystemExit({status})"]


@pytest.fixture
def steps(start, monkeypatch):
    """Records what is run: "venv", or the file given to pip, which acts as `start.pip` says."""
    steps, run = [], start.run
    start.pip = printing(CHANGING, 0)

    def pretend(command):
        if command[2] == "venv":
            steps.append("venv")
            start.PYTHON.parent.mkdir(parents=True, exist_ok=True)
            start.PYTHON.touch()
        elif command[2] == "pip":
            steps.append(command[-1])
            run(start.pip)

    monkeypatch.setattr(start, "run", pretend)
    monkeypatch.setattr(start, "describe_python", lambda: "Python 3")
    return steps


def test_the_test_tools_are_added_once_when_asked_for(start, steps):
    assert start.main(["install"]) == 0
    for requirements in (STUDENT, TOOLS, STUDENT, TOOLS):
        start.install(requirements)
    assert steps == ["venv", STUDENT, TOOLS]


def test_new_pins_keep_the_environment_and_reach_the_test_tools_later(start, steps):
    start.install(TOOLS)
    (start.ROOT / STUDENT).write_text("numpy")
    start.install(STUDENT)
    start.install(TOOLS)
    assert steps == ["venv", TOOLS, STUDENT, TOOLS]


@pytest.mark.parametrize(("python", "expected"), [("Python 3", [STUDENT]), ("", ["venv", STUDENT])])
def test_an_environment_of_the_last_release_is_kept_if_it_starts(start, steps, python, expected):
    start.PYTHON.parent.mkdir(parents=True)
    start.PYTHON.touch()
    start.STAMP.write_text(f"{start.ROOT}\n{hashlib.sha256().hexdigest()}", encoding="utf-8")
    start.describe_python = lambda: python
    start.install(STUDENT)
    assert steps == expected


def test_a_moved_environment_is_made_again(start, steps):
    start.install(STUDENT)
    start.STAMP.write_bytes(b"/elsewhere" + start.STAMP.read_bytes())
    start.install(STUDENT)
    assert steps == ["venv", STUDENT] * 2


@pytest.mark.parametrize(("said", "then"), [("Downloading", []), (CHANGING, ["venv", STUDENT])])
def test_a_failure_costs_the_environment_only_if_pip_had_changed_it(start, steps, said, then):
    start.install(STUDENT)
    start.pip = printing(said, 1)
    with pytest.raises(SystemExit, match="install failed"):
        start.install(TOOLS)
    start.pip = printing(CHANGING, 0)
    start.install(STUDENT)
    assert steps == ["venv", STUDENT, TOOLS, *then]


NO_MATCH = "ERROR: No matching distribution found for turbohtml==1.16.5"
RETRY = "WARNING: Retrying (Retry(total={}, connect=None)) after connection broken by '{}'\n"
OS_ERROR = "ERROR: Could not install packages due to an OSError: "


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (NO_MATCH, r"no wheel .* of turbohtml==1\.16\.5"),
        (RETRY.format(4, "NewConnectionError") + NO_MATCH, "no wheel"),  # the retry worked
        (RETRY.format(0, "NewConnectionError") + NO_MATCH, "could not reach"),
        (RETRY.format(0, "[SSL: CERTIFICATE_VERIFY_FAILED]") + NO_MATCH, "secure connection"),
        ("pip._vendor.urllib3.exceptions.ReadTimeoutError: timed out", "lost the connection"),
        (OS_ERROR + "[Errno 28] No space left on device", "disk is full"),
        (OS_ERROR + "[WinError 5] Access is denied: 'a.dll'", "refused access"),
        ("HINT: this system does not have Windows Long Path support enabled.", "too long"),
        ("not created successfully because ensurepip is not\navailable.", "python3-venv"),
        ("/usr/bin/python3: No module named venv", "python3-venv"),
        ("Segmentation fault", r"failed\. See the messages above"),
    ],
)
def test_a_failure_is_shown_and_named(start, capsys, output, cause):
    with pytest.raises(SystemExit, match=cause):
        start.run(printing(output, 1))
    assert output.splitlines()[-1] in capsys.readouterr().out


@pytest.mark.slow
def test_a_real_pip_with_no_network_and_with_no_wheel(start, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (start.ROOT / STUDENT).write_text("example==1.0")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(SystemExit, match="could not reach"):
            start.install(STUDENT)
    (tmp_path / "example-1.0.tar.gz").touch()
    (tmp_path / "example-1.0-cp311-cp311-another_system.whl").touch()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    with pytest.raises(SystemExit, match=f"no wheel .* example==1.0 .* {sysconfig.get_platform()}"):
        start.install(STUDENT)


def test_the_redirect_file_moves_to_where_a_snap_may_read(start, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    start.SNAPS = tmp_path / "snap"
    assert start.snap_settings() == {}
    start.SNAPS.mkdir()
    assert start.ROOT in Path(start.snap_settings()["JUPYTER_RUNTIME_DIR"]).parents
    assert capsys.readouterr().out == ""
    for start.ROOT in (tmp_path / ".hidden" / "course", tmp_path.parent):
        assert start.snap_settings() == {}
        assert "http address" in capsys.readouterr().out


def test_jupyterlab_starts_without_the_slow_check_that_it_does_not_need(start):
    command = [sys.executable, "-X", "importtime", "-c", start.JUPYTERLAB, "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == version("jupyterlab")
    assert "jsonschema" in done.stderr and "rfc3987_syntax.syntax_helpers" not in done.stderr
    packages = Path(sysconfig.get_path("purelib"))
    schemas = [*packages.glob("jupyter*/**/*.y*ml"), *packages.glob("nbformat/**/*.json")]
    assert schemas and not [s for s in schemas if re.search(rb"format\W+iri\b", s.read_bytes())]
