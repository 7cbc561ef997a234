"""What writing a file, or failing to, leaves behind."""
import csv
import fcntl
import gzip
import io
import json
import os
import re
import select
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.program import IBSCOPE, PATIENCE_S, ibscope, ibscope_json, run
from support.routed_snapshot import write_routed_snapshot
from support.topology import fat_tree
from support.waiting import wait_for


def limited(limit, *args, **options):
    return run("bash", "-c", f'ulimit {limit}; exec "$@"', "-", IBSCOPE, *args, **options)


@pytest.mark.parametrize("command", ["save", "trace"])
def test_csv_of_a_written_file_is_one_row(tmp_path, command):
    path = tmp_path / "file"
    rows = list(csv.DictReader(io.StringIO(ibscope("--demo", "--csv", command, path).stdout)))
    assert [row["file"] for row in rows] == [str(path)] and path.stat().st_size


def test_show_all_has_no_csv():
    done = ibscope("--demo", "--csv", "show", "all", "leaf01", status=2)
    assert not done.stdout and "has no CSV" in done.stderr


def test_the_csv_of_the_overview_says_what_it_leaves_out():
    assert "--json has pods" in ibscope("--demo", "--csv", "overview").stderr


@pytest.mark.parametrize("maker, spoiler", [
    ("record {} --for 1", "trace {}"), ("record {} --for 1", "--known {} ack all x"),
    ("save --quick {}", "--known {} ack all x")])
def test_a_slip_spoils_no_recording_or_snapshot(tmp_path, maker, spoiler):
    path = tmp_path / "file"
    ibscope("--demo", *maker.format(path).split())
    before = path.read_bytes()
    assert "left as it is" in ibscope("--demo", *spoiler.format(path).split(), status=2).stderr
    assert path.read_bytes() == before


def test_ack_adds_nothing_to_a_topology(tmp_path):
    (tmp_path / "file").write_text(ibscope("--demo", "export", "ibnetdiscover").stdout)
    done = ibscope("--demo", "--known", tmp_path / "file", "ack", "all", "x", status=2)
    assert "no list of known findings" in done.stderr


@pytest.mark.parametrize("line", ["trace /dev/stdout >>", "save --quick /dev/stderr 2>>",
                                  "trace /dev/fd/3 3>>"])
def test_a_log_behind_a_descriptor_is_added_to(tmp_path, line):
    (tmp_path / "log").write_text("old")
    run("bash", "-c", f'"$0" --demo {line}"$1"', IBSCOPE, tmp_path / "log")
    assert (tmp_path / "log").read_bytes()[:4] in (b"old\xd4", b"old\x89")


def test_a_recorder_without_standard_output_spoils_no_recording(tmp_path):
    for closing in "", ">&-":
        run("bash", "-c", f'"$0" --demo record "$1" --for 1 {closing}', IBSCOPE, tmp_path / "r")
    assert ibscope_json("-f", tmp_path / "r", "nodes")["nodes"]


def test_a_signal_ends_the_wait_for_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "p")
    with subprocess.Popen([IBSCOPE, "-f", tmp_path / "p", "events", "1"]) as waiting:
        with open(tmp_path / "p", "w"):
            wait_for(lambda: waiting.terminate() or waiting.poll() is not None)
    done = ibscope("--demo", "record", tmp_path / "r", "--prometheus", tmp_path / "p", status=2)
    assert "is a pipe" in done.stderr


def test_a_signal_drops_nothing_of_an_answer_that_waits_for_its_reader():
    ours, theirs = os.pipe()
    fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, 4096)
    line = [IBSCOPE, "--demo", "--json", "events", "--since", "-60m", "--at", "-1s"]
    with subprocess.Popen(line, stdout=theirs) as writer, open(ours) as pipe:
        os.close(theirs)
        state = Path(f"/proc/{writer.pid}/stat")
        wait_for(lambda: select.select([pipe], [], [], 0)[0] and ") S " in state.read_text())
        writer.terminate()
        wait_for(lambda: re.search(r"ShdPnd:\s0+\n", state.with_name("status").read_text()))
        assert json.load(pipe)["events"]


def test_a_trace_with_keys_is_private(tmp_path):
    path = tmp_path / "trace.pcap"
    path.touch(0o644)
    ibscope("--demo", "-K", "trace", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_replaced_file_keeps_its_owner(tmp_path):
    path = tmp_path / "snapshot"
    path.touch()
    user = os.geteuid()
    owner = (user, max([os.getegid(), *os.getgroups()])) if user else (1234, 4321)
    os.chown(path, *owner)
    ibscope("--demo", "save", "--quick", path)
    assert (path.stat().st_uid, path.stat().st_gid) == owner and path.stat().st_size


def test_a_write_protected_file_is_not_replaced():
    with tempfile.TemporaryDirectory() as name:
        program, path = shutil.copy(IBSCOPE, name), Path(name, "baseline")
        os.chmod(name, 0o777)
        path.write_text("old")
        path.chmod(0o444)
        done = subprocess.run([program, "--demo", "save", "--quick", path], capture_output=True,
                              text=True, env={}, user=65534 if os.geteuid() == 0 else None,
                              timeout=PATIENCE_S)
        assert (done.returncode, path.read_text()) == (2, "old")
        assert "baseline: Permission denied" in done.stderr


def test_export_says_how_to_get_a_file():
    assert "redirect" in ibscope("--demo", "export", "report", "report.md", status=2).stderr


@pytest.mark.parametrize("command, reader", [("save --quick", "-f - nodes"), ("trace", "decode -")])
def test_dev_stdout_gets_only_the_file(command, reader):
    done = run("bash", "-c", f'set -o pipefail; "$0" --demo {command} /dev/stdout | "$0" {reader}',
               IBSCOPE)
    assert done.stdout and "damaged" not in done.stderr and "cut" not in done.stderr


@pytest.mark.parametrize("command", ["save", "trace"])
def test_a_limit_on_file_sizes_leaves_nothing_behind(tmp_path, command):
    (tmp_path / "file").write_text("old")
    assert "too large" in limited("-f 1", "--demo", command, "--force", tmp_path / "file",
                                  status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_sigterm_while_writing_leaves_no_temporary_file(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    run("cc", "-shared", "-fPIC", "-o", tmp_path / "stop.so", "-x", "c", "-",
        stdin="#include <signal.h>\nint fsync(int fd) { return raise(SIGTERM); }")
    ibscope("--demo", "save", "--quick", folder / "file", status=-15,
            env={"LD_PRELOAD": str(tmp_path / "stop.so")})
    assert os.listdir(folder) == ["file"]
    assert ibscope_json("-f", folder / "file", "nodes")["nodes"]


@pytest.fixture(scope="module")
def zeroes(tmp_path_factory):
    """Gzip files may be joined, so this unpacks to 513 MiB."""
    path = tmp_path_factory.mktemp("large") / "zeroes.gz"
    path.write_bytes(gzip.compress(bytes(1 << 20)) * 513)
    return path


def test_a_gzip_past_the_limit_is_refused_without_being_held(zeroes):
    assert "limit of 512 MiB" in limited("-d 100000", "-f", zeroes, "nodes", status=2).stderr


def test_a_piped_gzip_past_the_limit_is_refused_without_being_held(zeroes):
    done = limited("-d 100000", "-f", "-", "nodes", stdin=zeroes.read_bytes(), status=2)
    assert "standard input holds more than the limit of 512 MiB" in done.stderr


def test_a_pipe_is_read_under_a_limit_on_file_sizes():
    text = ibscope("--demo", "export", "ibnetdiscover").stdout
    assert "leaf01" in limited("-f 1", "-f", "-", "nodes", stdin=text).stdout


def test_running_out_of_memory_is_said():
    done = limited("-d 100000", "-f", "-", "nodes", stdin=gzip.compress(bytes(1 << 20)) * 200,
                   status=2)
    assert "out of memory" in done.stderr


def test_a_dump_whose_repeats_come_to_megabytes_does_not_run_out_of_memory():
    row = bytes(range(1, 17))
    done = limited("-d 100000", "--json", "-K", "decode", "--as", "PortInfo",
                   stdin=f"00000000: {row.hex(' ', 2)}\n*\n00200000: {row.hex(' ', 2)}\n")
    [mad] = json.loads(done.stdout)["mads"]
    assert mad["fields"][-1]["raw"] == "0x" + row.hex()
    assert mad["fields"][-1]["name"] == f"Data[{0x200000}]"


def test_json_is_whole_or_refused_however_little_memory_there_is(tmp_path):
    path = tmp_path / "fabric"
    path.write_text(str(fat_tree(2000, 40)))
    command = "--json", "-f", path, "export", "ibnetdiscover"
    whole = len(ibscope(*command).stdout)  # its text has the time of day
    statuses = set()
    for kilobytes in range(5000, 30000, 250):
        done = limited(f"-d {kilobytes}", *command, status=None)
        statuses.add(done.returncode)
        assert "out of memory" in done.stderr if done.returncode else len(done.stdout) == whole
    assert statuses == {0, 2}


def test_running_out_of_memory_is_unknown_to_nagios():
    done = limited("-d 100000", "-f", "-", "problems", "--nagios", status=3,
                   stdin=gzip.compress(bytes(1 << 20)) * 200)
    assert done.stdout.startswith("IBSCOPE UNKNOWN")


def test_a_large_gzip_within_the_limit_is_read_whole(tmp_path):
    text = ibscope("--demo", "export", "ibnetdiscover").stdout.encode()
    padding = gzip.compress(b"#" * 1023 + b"\n") * (17 << 10)
    (tmp_path / "t.gz").write_bytes(padding + gzip.compress(text))
    assert (ibscope_json("-f", tmp_path / "t.gz", "links")
            == ibscope_json("-f", "-", "links", stdin=text))


def test_a_snapshot_written_from_the_manual_is_audited(tmp_path):
    """128 hosts under leaves of four: a leaf's uplink carries a quarter of the 124 others."""
    path = write_routed_snapshot(tmp_path / "tree", 128, 8)
    assert "have from 31 to 31 destinations each" in ibscope("-f", path, "routes").stdout
    assert ibscope_json("-f", path, "impact", "leaf001", "5")["routes"] == {
        "from_a": 4 * 31, "from_b": 124}
