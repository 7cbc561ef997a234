"""No sequence of keys brings the explorer down."""
import random

import pytest
from support.program import ibscope

KEYS = [*"1234566jjjkkhlgG[]]]nxrzbtsomyiI?+- ", "Enter", "Enter", "Tab", "BTab", "BSpace", "NPage",
        "PPage", "Down", "Right"]
PHRASES = [["/", *words, end] for words in ("l", "gpu00", "0,1", "zz", "[", "")
           for end in ("Enter", "C-c")] + [["p", *"store02", "Enter", "C-u", "Enter"]]


@pytest.mark.parametrize("source", ["demo", "file"])
def test_seeded_keys(terminal, source):
    options = ["--demo", "--interval", "0.05"]
    if source == "file":
        (terminal.folder / "saved").write_text(ibscope("--demo", "export", "ibnetdiscover").stdout)
        options = ["-f", "saved", "--baseline", "saved"]
    terminal.start(*options)
    chance = random.Random(source)
    for _ in range(150):
        keys = chance.choice(PHRASES) if chance.random() < 0.15 else []
        # A control key in each batch keeps it from being taken for a paste.
        terminal.tmux("send-keys", "--", "C-l", *keys, *chance.choices(KEYS, k=12), "Enter")
    terminal.press("C-u", "Enter", "1", "?")
    terminal.expect("Start here")
    terminal.press("q")
    terminal.expect("ended with 0")
