"""Runs each cmocka test in a process of its own."""
import subprocess

import pytest
from support.program import BUILD, PATIENCE_S

UNIT_TESTS = BUILD / "unit-tests"
LISTED = subprocess.run([UNIT_TESTS, "--list"], check=True, capture_output=True, text=True,
                        timeout=PATIENCE_S).stdout


@pytest.mark.parametrize("test", LISTED.splitlines())
def test_unit(test, tmp_path):
    done = subprocess.run([UNIT_TESTS, *test.split()], cwd=tmp_path, capture_output=True,
                          text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
