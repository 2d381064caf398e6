"""Running a command in this process."""

import sys

import pytest

from mmm.cli import main


@pytest.fixture
def command(monkeypatch, capsys):
    """Returns the exit status, the output and the errors."""

    def invoke(*arguments):
        monkeypatch.setattr(sys, "argv", ["mmm", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return invoke
