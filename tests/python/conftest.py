import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def script(tmp_path):
    """Runs code in an interpreter of its own, and gives what it printed."""

    def run(code):
        file = tmp_path / "script.py"
        file.write_text(textwrap.dedent(code))
        done = subprocess.run(
            [sys.executable, file], capture_output=True, text=True, timeout=300, cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
