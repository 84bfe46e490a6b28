import re

import pytest
from support import mlgw


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Runs the command on a file with this text, in a folder where it must leave nothing."""
    monkeypatch.chdir(tmp_path)

    def run(text, status, *options):
        (tmp_path / "prior").write_bytes(text.encode())
        before = set(tmp_path.rglob("*"))
        output = mlgw("check-prior", tmp_path / "prior", *options, status=status)
        assert set(tmp_path.rglob("*")) == before
        return output

    return run


@pytest.fixture
def blamed(check):
    """The first line that the command blames in a file that it refuses."""

    def run(text):
        number, line = re.search(r"line (\d+) \((.*)\)", check(text, 1)).groups()
        assert text.splitlines()[int(number) - 1].strip() == line
        return line

    return run
