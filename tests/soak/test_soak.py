import subprocess
import sys

import pytest


@pytest.mark.timeout(1900)
def test_a_short_soak(pytestconfig):
    command = [sys.executable, "-W", "error::ResourceWarning", "-m", "tests.soak"]
    command += ["--calls", "200", "--files", "48", "--at-once", "100"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "its own exact answer" in result.stdout
    assert "its own exact result" in result.stdout
