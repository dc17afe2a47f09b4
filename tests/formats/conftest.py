import pytest

from explorer.formats import encoding
from explorer.formats.arff import reader
from explorer.formats.options import ImportOptions
from explorer.formats.reading import read


@pytest.fixture
def opened(tmp_path):
    """Reads text or bytes as a file."""

    def open_as_file(content, name="table.csv", like=None, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, ImportOptions(**options), like=like)

    return open_as_file


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small file take the paths of a large one."""
    monkeypatch.setattr(encoding, "BLOCK_BYTES", 256)
    monkeypatch.setattr(reader, "LARGE_FILE_BYTES", 0)
