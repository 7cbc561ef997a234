"""The manual, the man page and the completions agree with the program."""
import re

import pytest
from support.program import BUILD, ROOT, environment, ibscope, ibscope_json, run
from support.terminal import Terminal

PAGES = [ROOT / "README.md", *sorted((ROOT / "doc").glob("*.md"))]
WITH_BUILD = {"PATH": f"{BUILD}:{environment()['PATH']}"}


def examples(page):
    """Those that need no fabric of the user's own, in order, since some make files for others."""
    lines = re.findall(r"^\$ (ibscope .*)$", page.read_text(), re.M)
    return [line for line in lines
            if re.search(r"--demo|^ibscope (encode|help)|monday\.ibscope", line)]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path):
    for line in examples(page):
        done = run("bash", "-o", "pipefail", "-c", line, env=WITH_BUILD, cwd=tmp_path, status=None)
        may_find_fault = re.search(r" (problems|routes?|diff|compare|survey$)\b", line)
        assert done.returncode in ((0, 1) if may_find_fault else (0,)), line + "\n" + done.stderr
        assert done.stdout or ">" in line or " save " in line, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or re.search(f"^#+ {anchor.replace('-', '.')}$", target.read_text(),
                                       re.M | re.I), anchor


def test_every_command_and_option_is_in_the_man_page_and_the_manual():
    usage = ibscope("--help").stdout
    commands = re.findall(r"^  ([a-z]+)\b", usage, re.M)
    options = re.findall(r"^  (?:-., | {4})(--[\w-]+)", usage, re.M)
    man_page = (ROOT / "doc/ibscope.1").read_text().replace("\\-", "-")
    manual = (ROOT / "doc/commands.md").read_text()
    assert len(commands) > 15 and len(options) > 15
    assert [word for word in commands + options
            if not re.search(rf"^\.B.* {word}( |$)", man_page, re.M)] == []
    assert [word for word in commands if f"`{word}" not in manual] == []


def test_the_usage_fits_80_columns():
    assert [line for line in ibscope("--help").stdout.splitlines() if len(line) > 80] == []


def test_a_time_gone_by_is_not_taken_for_an_option():
    assert "errors grew on leaf03 port 35" in ibscope("--demo", "diff", "-50m", status=1).stdout
    assert "only a recording has a past" in ibscope("diff", "-50m", status=2).stderr


def test_the_demo_has_a_path_from_one_lid_to_every_node():
    paths = ibscope("--demo", "sa", "--list", "PathRecord", "SLID=20").stdout
    lids = [node["lid"] for node in ibscope_json("--demo", "nodes")["nodes"]]
    assert set(lids) <= {int(lid) for lid in re.findall(r"SLID 20, DLID (\d+)", paths)}


def test_every_kind_of_event_is_in_the_manual():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    kinds = set(re.findall(r'(?:announce|event_add)\(\s*fabric,\s*"([a-z-]+)"', source))
    manual = (ROOT / "doc/watching.md").read_text()
    assert len(kinds) > 10 and [kind for kind in kinds if f"`{kind}`" not in manual] == []


@pytest.mark.parametrize("shell", [
    f"bash --norc\nsource {ROOT}/doc/completion/ibscope",
    f"zsh -f\nfpath+=({ROOT}/doc/completion); autoload compinit; compinit -u -D"],
    ids=["bash", "zsh"])
def test_shell_completion(shell):
    with Terminal(200, 30) as terminal:
        (terminal.folder / "monday.ibscope").touch()
        for line in [f"PATH={BUILD}:$PATH", *shell.splitlines(), "echo $((6 * 7))"]:
            terminal.press(line, "Enter")
        terminal.expect("42$")
        for typed, completed in (("ibscope sho", "show"), ("switchi", "switchinfo"),
                                 ("--colo", "--color"), ("nev", "never"),
                                 ("-f mon", "monday.ibscope")):
            terminal.type(typed)
            terminal.press("Tab")
            terminal.expect(f"ibscope.* {completed}$")


@pytest.mark.parametrize("command, advice", [
    ("problems", "page on status 2"), ("top", "--since -7d --group cable"),
    ("cables", "top --since -7d --group cable")])
def test_the_help_leads_to_what_a_recording_does_better(command, advice):
    assert advice in " ".join(ibscope("help", command).stdout.split())
