"""start.py's decisions. The real install is what runs these tests in CI."""

import importlib.util
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def start(tmp_path, monkeypatch):
    for name in ("start.py", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.calls, module.pip_status = [], 0

    def call(command, cwd):
        module.calls.append(command[2])
        module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        module.PYTHON.touch()
        return module.pip_status if command[2] == "pip" else 0

    monkeypatch.setattr(module.subprocess, "call", call)
    return module


def test_a_second_start_installs_nothing(start):
    start.install()
    start.install()
    assert start.calls == ["venv", "pip"]


def test_an_unfinished_install_begins_again(start):
    start.pip_status = 1
    with pytest.raises(SystemExit, match="install failed"):
        start.install()
    start.pip_status = 0
    start.install()
    assert start.calls == ["venv", "pip", "venv", "pip"]


def test_new_requirements_keep_the_environment(start):
    start.install()
    (start.ROOT / "requirements.txt").write_text("numpy")
    start.install()
    assert start.calls == ["venv", "pip", "pip"]
