import re
import shutil

import pytest

from descentlab.classroom import lessons
from descentlab.classroom.command import main

MOMENTUM, ADAM = "03-momentum.ipynb", "07-adam.ipynb"


@pytest.fixture
def originals(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "ORIGINALS", shutil.copytree(lessons.ORIGINALS, tmp_path / "new"))
    return lessons.ORIGINALS


@pytest.mark.parametrize("record", ["kept", "lost", "damaged"])
def test_an_upgrade_never_overwrites_a_changed_notebook(tmp_path, originals, capsys, record):
    folder = tmp_path / "mine"
    main(["copy", "--folder", str(folder)])
    (folder / MOMENTUM).write_text("my work")
    (folder / "orchard.csv").unlink()
    old_adam = (folder / ADAM).read_bytes()
    if record == "lost":
        (folder / lessons.RECORD).unlink()
    elif record == "damaged":
        (folder / lessons.RECORD).write_text("[1")
    for name in (MOMENTUM, ADAM):
        (originals / name).write_text("newer")
    for _ in range(2):
        main(["copy", "--folder", str(folder)])
        assert (folder / MOMENTUM).read_text() == "my work"
        assert (folder / ADAM).read_bytes() == (b"newer" if record == "kept" else old_adam)
        assert "descentlab restore 03" in capsys.readouterr().out
    assert (folder / "orchard.csv").exists()


def test_restore_writes_beside_whatever_is_there(tmp_path):
    (tmp_path / MOMENTUM).write_text("my work")
    first = lessons.restore("3", tmp_path)
    first.write_text("more work")
    second = lessons.restore("Momentum", tmp_path)
    assert [(tmp_path / MOMENTUM).read_text(), first.read_text()] == ["my work", "more work"]
    assert second.read_bytes() == lessons.find("03").read_bytes()


def test_a_wrong_lesson_is_named(tmp_path):
    with pytest.raises(SystemExit, match="'99' does not name one lesson"):
        main(["restore", "99", "--folder", str(tmp_path)])


def test_the_site_stands_alone(tmp_path):
    main(["site", str(tmp_path)])
    pages = {page.name: page.read_text(encoding="utf-8") for page in tmp_path.iterdir()}
    assert len(pages) == 14
    for name, html in pages.items():
        assert "data:image/png" in html and "<script" not in html and "model not found" not in html
        assert "<math" in html or name[:2] in ("in", "00", "09", "10")
        links = re.findall(r'(?:href|src)="(?!#|data:)([^"]+)"', html)
        assert links and set(links) <= set(pages)
    main(["site", str(tmp_path)])  # its own pages may be replaced
    (tmp_path / "index.html").write_text("my home page")
    with pytest.raises(SystemExit, match="not one of the course's pages"):
        main(["site", str(tmp_path)])
