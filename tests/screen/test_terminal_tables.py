"""Tables that are printed to a narrow terminal."""
import pytest
from support.program import IBSCOPE, ibscope


@pytest.mark.parametrize("args", [["route", "cpu001", "store01"], ["events", "--since", "-1h"]])
def test_no_word_is_broken_or_lost(terminal, args):
    terminal.resize(80, 60)
    terminal.press(f"clear; {IBSCOPE} --demo {' '.join(args)}; echo ended with $?", "Enter")
    terminal.expect(r"ended with \d")
    words = {word for word in ibscope("--demo", *args, status=None).stdout.split()
             if word[0].isalpha()}
    assert len(words) > 10 and words <= set(terminal.screen().split())


def test_a_wide_row_breaks_between_its_columns(terminal, tmp_path):
    ibscope("--demo", "save", "--quick", tmp_path / "saved")
    args = ["-f", str(tmp_path / "saved"), "top", "--limit", "9"]
    terminal.resize(55, 60)
    terminal.press(f"clear; {IBSCOPE} {' '.join(args)} 2>/dev/null; echo ended with $?", "Enter")
    terminal.expect(r"ended with \d")
    assert " ".join(ibscope(*args).stdout.split()) in " ".join(terminal.screen().split())
