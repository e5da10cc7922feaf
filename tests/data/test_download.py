"""The real download path, against a server on loopback."""

import hashlib
import io
import os
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import platformdirs
import pytest

from descentlab.data import download
from descentlab.data.download import DownloadError, fetch, local_copies
from descentlab.data.files import File, fingerprint

CONTENT = bytes(range(256)) * 1000
FAULTS = {
    "forbidden": "403",
    "silent": "silent",
    "stalls": "silent",
    "short": "cut short",
    "corrupt": "checksum",
}


class Handler(BaseHTTPRequestHandler):
    """The first part of the path says how to behave."""

    def do_GET(self):
        self.server.asked.append(self.path)
        mood = self.path.split("/")[1]
        if mood == "forbidden":
            return self.send_error(403)
        if mood != "silent":
            self.send_response(200)
            if mood != "unmeasured":
                self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            bodies = {"corrupt": CONTENT[::-1], "short": CONTENT[:999], "stalls": CONTENT[:999]}
            self.wfile.write(bodies.get(mood, CONTENT))
        if mood in ("silent", "stalls"):
            self.server.finished.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.finished = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.finished.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """The user's own cache."""
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "own")
    monkeypatch.delenv("DESCENTLAB_DATA", raising=False)
    monkeypatch.delenv("DESCENTLAB_CACHE", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "own"


def hosted(server, *moods):
    urls = tuple(f"{server.url}/{mood}/a.bin" for mood in moods)
    return File("set/a.bin", urls, hashlib.sha256(CONTENT).hexdigest())


def put(folder, content=CONTENT):
    (folder / "set").mkdir(parents=True)
    (folder / "set/a.bin").write_bytes(content)
    return folder / "set/a.bin"


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("mood", ["good", "unmeasured"])
def test_a_file_is_downloaded_once_with_a_progress_bar(server, cache, capsys, mood):
    file = hosted(server, mood, "good")
    assert local_copies(file) == []
    assert fetch(file).read_bytes() == CONTENT
    assert "a.bin" in capsys.readouterr().err
    assert [fetch(file)] == files_in(cache) == local_copies(file)
    assert len(server.asked) == 1


@pytest.mark.parametrize(("fault", "explanation"), FAULTS.items())
def test_a_fault_is_named_and_leaves_nothing(server, cache, monkeypatch, fault, explanation):
    if explanation == "silent":
        monkeypatch.setattr(download, "TIMEOUT", 0.2)
    with pytest.raises(DownloadError, match=f"/{fault}/a.bin: .*{explanation}"):
        fetch(hosted(server, fault))
    assert list((cache / "set").iterdir()) == []


def test_every_fault_leads_to_the_next_mirror(server, cache, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", 1)
    assert fetch(hosted(server, *FAULTS, "good")).read_bytes() == CONTENT
    assert [path.split("/")[1] for path in server.asked] == [*FAULTS, "good"]
    assert len(files_in(cache)) == 1


def test_no_connection_says_what_to_do():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        file = File("a.bin", (f"http://127.0.0.1:{closed.getsockname()[1]}/a.bin",), "")
        with pytest.raises(DownloadError, match=r"(?s)127\.0\.0\.1.*set DESCENTLAB_DATA"):
            fetch(file)


def test_an_interrupt_leaves_nothing(server, cache, monkeypatch):
    def interrupt(file, path):
        raise KeyboardInterrupt

    monkeypatch.setattr(File, "matches", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fetch(hosted(server, "good"))
    assert files_in(cache) == []


def test_a_damaged_copy_in_the_cache_is_dropped_or_replaced(server, cache):
    damaged = put(cache, b"damaged")
    with pytest.raises(DownloadError):
        fetch(hosted(server, "forbidden"))
    assert files_in(cache) == []
    damaged.write_bytes(b"damaged")
    assert fetch(hosted(server, "good")).read_bytes() == CONTENT


def test_a_class_server_replaces_the_official_hosts(server, monkeypatch):
    monkeypatch.setenv("DESCENTLAB_DATA", f"{server.url}/forbidden")
    with pytest.raises(DownloadError):
        fetch(hosted(server, "official"))
    monkeypatch.setenv("DESCENTLAB_DATA", f"{server.url}/class/")
    assert fetch(hosted(server, "official")).read_bytes() == CONTENT
    assert server.asked == ["/forbidden/set/a.bin", "/class/set/a.bin"]


def test_a_class_folder_is_read_in_place_and_never_changed(server, cache, tmp_path, monkeypatch):
    file, folder = hosted(server, "good"), tmp_path / "class"
    monkeypatch.setenv("DESCENTLAB_DATA", str(folder))
    with pytest.raises(ValueError, match="neither a folder"):
        fetch(file)
    folder.mkdir()
    with pytest.raises(DownloadError, match="is missing"):
        fetch(file)
    path = put(folder, b"damaged")
    with pytest.raises(DownloadError, match="fails its checksum"):
        fetch(file)
    assert path.read_bytes() == b"damaged"
    path.write_bytes(CONTENT)
    assert fetch(file) == path
    assert server.asked == files_in(cache) == []


def test_a_shared_cache_is_filled_with_files_that_others_may_read(server, tmp_path, monkeypatch):
    monkeypatch.setenv("DESCENTLAB_CACHE", str(tmp_path / "shared"))
    previous = os.umask(0o022)
    try:
        path = fetch(hosted(server, "good"))
    finally:
        os.umask(previous)
    assert path == tmp_path / "shared/set/a.bin"
    assert path.stat().st_mode & 0o004


def test_a_read_only_cache_is_read_and_downloads_go_elsewhere(server, cache, tmp_path, monkeypatch):
    shared, file = tmp_path / "shared", hosted(server, "good")
    monkeypatch.setenv("DESCENTLAB_CACHE", str(shared))
    path = put(shared)
    (shared / "more").touch()  # a file in a folder's way refuses even root
    assert fetch(file) == path
    assert server.asked == []
    assert fetch(file._replace(name="more/a.bin")) == cache / "more/a.bin"


def test_no_cache_to_write_to_names_the_setting(server, cache):
    cache.touch()
    with pytest.raises(DownloadError, match="Set DESCENTLAB_CACHE"):
        fetch(hosted(server, "good"))


def test_a_repacked_archive_passes_only_with_the_same_contents(tmp_path):
    def pack(members):
        with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
            for name, content in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
        return tmp_path / "a.tar.gz"

    pattern = r"(neg|pos)/\d+$"
    contents = fingerprint(pack({"neg/1": CONTENT, "pos/1": b"fine"}), pattern)
    file = File("a.tar.gz", (), "another checksum", pattern, contents)
    assert not file.matches(pack({"neg/1": CONTENT}))
    assert not file.matches(pack({"neg/1": CONTENT, "pos/1": b"fire"}))
    assert not file.matches(pack({"pos/1": CONTENT, "neg/1": b"fine"}))
    path = pack({"pos/7": b"fine", "README": b"extra", "neg/3": CONTENT})
    assert file.matches(path)
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) // 2], b"<html>Please log in</html>", b""):
        path.write_bytes(damaged)
        assert not file.matches(path)
