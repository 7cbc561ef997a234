"""The source keeps to its design."""
import re
from collections import Counter

from support.program import ROOT

# A folder may include only itself and those on the lines above it, or on its own line.
LAYERS = """
    base
    mad mad/registers
    print print/query
    decode
    decode/paste
    decode/input
    transport
    transport/demo
    fabric fabric/physical fabric/qos fabric/scope
    traffic
    shape
    store
    store/recording
    store/import store/import/opensm
    store/import/capture
    store/import/diags
    store/import/job_log
    store/import/ibdiagnet
    store/export
    live
    locate
    diagnose
    diagnose/incidents
    diagnose/routing
    diagnose/jams
    diagnose/diff
    diagnose/checks
    plan
    job/slurm
    job/record
    job
    job/read
    command/physical
    command/browse
    command/diagnose
    command/watch
    command/explain
    command/mads
    command/files
    command
    ui/screen
    ui/pane
    ui/common
    ui/map
    ui/views
    ui
"""
RANKS = {folder: rank for rank, line in enumerate(LAYERS.splitlines()) for folder in line.split()}
SOURCES = [path for top in ("src", "ui") for path in (ROOT / top).rglob("*.[ch]")]


def folder_of(path):
    return re.sub("^src/", "", str(path.parent.relative_to(ROOT)))


def test_each_folder_uses_only_those_before_it():
    assert {folder_of(path) for path in SOURCES} == set(RANKS)
    assert [(path.name, used) for path in SOURCES
            for used in re.findall(r'#include "(.+)/[^/]+"', path.read_text())
            if RANKS[used] > RANKS[folder_of(path)]] == []


def test_the_engine_has_no_screen_and_never_prints_or_exits():
    forbidden = r"#include <(n?curses|readline)|\b(exit|printf|puts|perror)\(|fprintf\(stderr"
    assert [str(path) for path in SOURCES
            if ROOT / "src" in path.parents and re.search(forbidden, path.read_text())] == []


def test_no_folder_holds_more_than_20_c_files():
    sizes = Counter(folder_of(path) for path in SOURCES if path.suffix == ".c")
    assert max(sizes.values()) <= 20, sizes


def test_code_above_the_model_asks_what_the_source_can_do():
    assert [str(path) for path in SOURCES if RANKS[folder_of(path)] > RANKS["live"]
            and re.search(r"->(scheduler|source|saved_from_demo)\b", path.read_text())] == []


def command_texts():
    return {path.name: path.read_text() for path in SOURCES
            if folder_of(path).startswith("command/") or path.name == "help.c"}


def test_a_command_never_asks_where_its_answer_goes():
    asking = r"\bFORMAT_[A-Z]+|enum format\b|settings(\.|->)format|on_screen|print/render\.h"
    assert [name for name, text in command_texts().items() if re.search(asking, text)] == []


def test_a_command_that_uses_the_scope_declares_it():
    using = r"\b(session_scope|session_has_place|(port_)?in_scope|findings_mark_known" \
            r"|choose_(nodes|ends|target_ports))\("
    assert [name for name, text in command_texts().items()
            if re.search(r"struct command \w+ = ", text) and re.search(using, text)
            and not re.search(r"\.(follows_scope|writes_file) = true", text)] == []


def ui_files():
    """Each file of ui with its header, by the path that they share."""
    texts = {}
    for path in SOURCES:
        if ROOT / "ui" in path.parents:
            name = str(path.relative_to(ROOT).with_suffix(""))
            texts[name] = texts.get(name, "") + re.sub(r"(?s)/\*.*?\*/", "", path.read_text())
    return texts


def public_functions(text):
    return re.findall(r"(?m)^(?!static)[a-z].*\n(\w+)\(", text)


def test_the_files_of_ui_neither_call_nor_include_each_other_in_a_cycle():
    texts = ui_files()
    homes = {function: name for name, text in texts.items() for function in public_functions(text)}
    uses = {name: ({homes[word] for word in re.findall(r"\w+", text) if word in homes} |
                   set(re.findall(r'#include "(ui/.+)\.h"', text))) - {name}
            for name, text in texts.items()}
    assert "ui/navigate" in uses["ui/actions"]

    # Take away the files that use none of the rest. What stays is in a cycle, or above one.
    while lowest := [name for name, used in uses.items() if not used & uses.keys()]:
        for name in lowest:
            del uses[name]
    assert {name: used & uses.keys() for name, used in uses.items()} == {}


def test_a_header_of_ui_declares_its_own_file_s_functions_which_carry_its_name():
    for name in ui_files().keys() - {"ui/main"}:
        source, header = ROOT / f"{name}.c", ROOT / f"{name}.h"
        defined = public_functions(source.read_text()) if source.exists() else []
        declared = re.findall(r"(?m)^(?!static|typedef)[a-z][\w *]*[ *](\w+)\(", header.read_text())
        assert sorted(declared) == sorted(defined), name
        assert [each for each in defined if not each.startswith(source.stem)] == [], name
