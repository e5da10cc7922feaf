"""Find a checked copy of a file, downloading it if there is none.

DESCENTLAB_DATA   a folder, or a server's address, to use instead of the official hosts
DESCENTLAB_CACHE  where downloads are kept; it may be shared, and read-only
"""

import os
import tempfile
from pathlib import Path
from typing import Any

from .files import File

TIMEOUT = 20.0  # seconds of silence before a server is given up


class DownloadError(OSError):
    """A file could not be found or downloaded intact. The message says what was tried."""


def fetch(file: File) -> Path:
    """The path of a copy of `file` that has just passed its checksum. Downloads one if need be."""
    copies = local_copies(file)
    for path in copies:
        if file.matches(path):
            return path
    folder = _data_folder()
    if folder is None:
        server = _data_setting().rstrip("/")
        return _download(file, (f"{server}/{file.name}",) if server else file.urls)
    if not folder.is_dir():
        raise ValueError(f"DESCENTLAB_DATA is {folder}: neither a folder nor an http(s) address.")
    fault = "fails its checksum" if folder / file.name in copies else "is missing"
    raise DownloadError(
        f"{folder / file.name} {fault}. Put a copy of {file.urls[0]} there, "
        "or unset DESCENTLAB_DATA to download it."
    )


def local_copies(file: File) -> list[Path]:
    """Where this computer has `file` already. It is quick, as nothing is read or checked."""
    folders = [folder for folder in (_data_folder(), *_caches()) if folder]
    return [folder / file.name for folder in folders if os.access(folder / file.name, os.R_OK)]


def _data_setting() -> str:
    return os.environ.get("DESCENTLAB_DATA", "").strip()


def _data_folder() -> Path | None:
    setting = _data_setting()
    if not setting or setting.lower().startswith(("http://", "https://")):
        return None
    return Path(setting).expanduser()


def _caches() -> list[Path]:
    from platformdirs import user_cache_path  # the samples need nothing but NumPy

    own = user_cache_path("descentlab")
    shared = os.environ.get("DESCENTLAB_CACHE", "").strip()
    return [Path(shared).expanduser(), own] if shared else [own]


def _download(file: File, urls: tuple[str, ...]) -> Path:
    target, scratch = _target_and_scratch(file)
    faults = []
    # The file gets its real name only after its checksum passes, so no bad file is ever cached.
    with scratch:
        target.unlink(missing_ok=True)  # if it is there, it has just failed its check
        partial = Path(scratch.name) / target.name
        for url in urls:
            try:
                _transfer(url, partial)
            except OSError as error:
                faults.append(f"  {url}: {_describe(error)}")
                continue
            if file.matches(partial):
                return partial.replace(target)
            faults.append(f"  {url}: what it sent fails the checksum")
    raise DownloadError(
        "\n".join([f"Could not download {file.name}.", *faults])
        + "\nCheck the connection and try again, or set DESCENTLAB_DATA to a folder or a server "
        "that has the file."
    )


def _target_and_scratch(file: File) -> tuple[Path, tempfile.TemporaryDirectory[str]]:
    """The file's path in the first cache that can be written to, and a scratch folder beside it."""
    for cache in _caches():
        target = cache / file.name
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            return target, tempfile.TemporaryDirectory(prefix="partial-", dir=target.parent)
        except OSError:
            continue
    raise DownloadError(f"Cannot write to {cache}. Set DESCENTLAB_CACHE to a folder of your own.")


def _transfer(url: str, path: Path) -> None:
    import pooch  # slow to import, and most runs download nothing
    from tqdm import tqdm

    # Pooch sets the true total, but it ignores a progress bar that starts without one.
    bar: Any = tqdm(desc=path.name, total=1, unit="B", unit_scale=True, leave=False)
    with bar:
        pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=TIMEOUT)(url, path, None)


def _describe(error: OSError) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"it answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"it was silent for {TIMEOUT:g} seconds"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut short"
    if isinstance(error, requests.exceptions.SSLError):
        return "no secure connection; its certificate may not be trusted here"
    if isinstance(error, requests.ConnectionError):
        return "no connection"
    return str(error)
