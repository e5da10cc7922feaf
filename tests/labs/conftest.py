import pytest


@pytest.fixture(autouse=True)
def only_bundled_data(monkeypatch, tmp_path):
    """Whatever full sets this computer has downloaded, the labs are not to offer them."""
    monkeypatch.setattr("descentlab.data.catalogue.local_copies", lambda file: [])
