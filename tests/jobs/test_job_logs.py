"""`explain` reads the lines of NCCL and UCX in each form, and as people hand them over."""
import ctypes
import gzip
import textwrap

import pytest
from support.job_logs import chatter, nccl_error, nccl_start, nccl_warning, ucx_error
from support.program import ibscope, ibscope_json
from support.terminal import Terminal

NOON = 1772366400
LOG = (nccl_start("gpu001", "10.2.0.1") + nccl_start("gpu003", "10.2.0.3") + "\n" +
       nccl_error("gpu001", "10.2.0.3", "mlx5_1", at=NOON) +
       nccl_error("gpu001", "10.2.0.3", "mlx5_1", status=5, at=NOON))
READ = {"host": "gpu001", "adapter": "mlx5_1", "peer_host": "gpu003", "status": 12, "time": NOON}


def errors(log, command="explain"):
    return ibscope_json("--demo", "--interval", "0.05", command, stdin=log, status=None)["errors"]


def only(error, keys):
    return {key: error[key] for key in keys}


@pytest.mark.parametrize("words, expected", [
    ("NET/IB : Got completion with error 12, opcode 0, len 0, vendor err 129",
     (12, None, None, "unknown")),
    ("NET/IB : Got completion from peer 10.2.0.5<33092> with error 12, opcode 0, len 0, vendor err "
     "129 (Recv)", (12, "10.2.0.5", None, "unknown")),
    ("NET/IB: Got completion from peer fe80::1%ib0<39936> with status=IBV_WC_REM_ACCESS_ERR(10) "
     "opcode=IBV_WC_SEND(0) vendor_err=136 hca mlx5_15", (10, "fe80::1", "mlx5_15", "program")),
    ("NET/IB: Got completion from peer 10.2.0.9<1> with status=12 opcode=129 len=0 vendor err 129 "
     "(Recv) localGid ::ffff:10.0.0.1 remoteGids::ffff:10.0.0.2 hca mlx5_2",
     (12, "10.2.0.9", "mlx5_2", "roce")),
    ("NET/IB: Got completion from peer 10.2.0.9<1> with status=1",
     (None, "10.2.0.9", None, "unknown")),
    ("NET/IB: Got completion from peer 10.2.0.9<1> with status=5 opcode=0",
     (5, "10.2.0.9", None, "unknown")),
    ("NET/IB : mlx5_0:1 Got non-fatal async event: port error(10)",
     (None, None, "mlx5_0", "unknown"))])
def test_each_form_of_nccl(words, expected):
    error, = errors(nccl_warning("cn7.example.org", words))
    assert error["host"] == "cn7" and error["peer_host"] is None
    assert tuple(only(error, ["status", "peer_address", "adapter", "verdict"]).values()) == expected


def words_of_libibverbs(status):
    describe = ctypes.CDLL("libibverbs.so.1").ibv_wc_status_str
    describe.restype = ctypes.c_char_p
    return describe(status).decode().lower()


@pytest.mark.parametrize("status", range(1, 24))
def test_each_status_has_the_words_of_libibverbs(status):
    [error] = errors(nccl_error("cn1", "10.2.0.3", "mlx5_1", status=status))
    assert error["message"].lower() == f"error {status}, {words_of_libibverbs(status)}"


# MLX5_CQE_SYNDROME_* of infiniband/mlx5dv.h, and a part of what libibverbs calls the same error.
@pytest.mark.parametrize("syndrome, words", {
    0x01: "local length", 0x02: "local qp op", 0x04: "local prot", 0x05: "flush",
    0x06: "memory management", 0x10: "bad resp", 0x11: "local access", 0x12: "remote invalid req",
    0x13: "remote access", 0x14: "remote op", 0x15: "transport retry", 0x16: "rnr retry",
    0x22: "aborted"}.items())
def test_each_syndrome_of_mlx5_has_its_status(syndrome, words):
    [error] = errors(ucx_error("cn1", 212, syndrome=syndrome))
    assert words in words_of_libibverbs(error["status"])


def test_the_two_lines_of_ucx_are_paired_by_process():
    one, other = (ucx_error("cn1", lid, pid=lid, at=NOON).splitlines(True) for lid in (212, 213))
    log = one[0] + other[0] + other[1].replace("rlid 213", "dlid=213 sl=0") + one[1]
    assert [(e["host"], e["adapter"], e["peer_lid"], e["status"], e["time"])
            for e in errors(log)] == [("cn1", "mlx5_1", lid, 12, NOON) for lid in (212, 213)]
    assert errors(ucx_error("cn1", 2, link="RoCE"))[0]["verdict"] == "roce"


def each_line(form):
    return lambda log: "".join(form(line) + "\n" for line in log.splitlines())


@pytest.mark.parametrize("change", [
    each_line(lambda line: " 12: " + line),
    each_line(lambda line: "[rank3]:" + line),
    each_line(lambda line: "[1,3]<stdout>:" + line + "\r"),
    each_line(lambda line: f"\033[36m{line}\033[0m"),
    each_line(lambda line: " 40%|####\r" + line),
    each_line(lambda line: textwrap.fill(line, 60, initial_indent="> ", subsequent_indent="> ",
                                         break_on_hyphens=False)),
    each_line(lambda line: "\n".join(line[at:at + 80] for at in range(0, len(line), 80))),
    lambda log: log.replace("\n", ""),
    lambda log: log.encode("utf-16"),
    lambda log: "\0" * 70000 + log,
    lambda log: gzip.compress((chatter("gpu9", 2000) + log + chatter("gpu9", 2000)).encode())])
def test_a_log_reads_the_same_however_it_comes(change):
    error, = errors(change(LOG))
    assert only(error, READ) == READ


@pytest.mark.parametrize("log", [LOG, "loss 0.1\n" * 9000 + LOG, LOG + chatter("gpu9", 2000)],
                         ids=["short", "late", "long"])
def test_decode_hands_a_log_over(log):
    assert only(errors(log, command="decode")[0], READ) == READ


def test_the_first_error_is_the_earliest_that_is_no_flush():
    log = (nccl_error("a1", "10.0.0.2", status=5, at=NOON - 9) +
           nccl_error("a2", "10.0.0.3", at=NOON + 5) * 3 +
           "[rank1]: Last error:\n[rank1]: " +
           nccl_error("a3", "10.0.0.4", status=4).split("WARN ")[1] +
           nccl_error("a3", "10.0.0.4", status=4, at=NOON))
    assert [(e["host"], e["lines"], e["verdict"]) for e in errors(log)] == [
        ("a3", 2, "program"), ("a2", 3, None)]


def test_a_peer_is_named_only_by_an_address_that_is_its_alone():
    log = (nccl_start("a1", "172.17.0.1") + nccl_start("a2", "172.17.0.1") +
           nccl_start("a3", "10.0.0.20") + nccl_error("a1", "172.17.0.1") +
           nccl_error("a1", "10.0.0.2") + nccl_error("a1", "10.0.0.4") +
           nccl_start("a4", "10.0.0.4"))
    assert [error["peer_host"] for error in errors(log)] == [None, None, "a4"]


def test_the_list_of_adapters_completes_an_old_line():
    line = nccl_warning("a1", "NET/IB : Got completion with error 12, opcode 0, len 0")
    error, = errors(nccl_start("a1", "10.0.0.1", "[0]mlx5_3:1/RoCE") + line)
    assert (error["adapter"], error["verdict"]) == ("mlx5_3", "roce")


def test_a_stamp_is_local_time_unless_it_has_a_zone():
    for start, expected in ("", NOON + 5 * 3600), ("2026-03-01T12:00:01.25Z ", NOON + 1):
        line = start + nccl_error("a", "1.1.1.1", status=4, at=NOON)
        answer = ibscope_json("explain", stdin=line, env={"TZ": "EST5"})
        assert answer["errors"][0]["time"] == expected


def test_what_holds_no_error_or_is_cut_short_says_so():
    assert "has no error of NCCL" in ibscope("explain", stdin=chatter("a", 3), status=2).stderr
    packed = gzip.compress((nccl_error("a", "1.1.1.1", status=4) + chatter("a", 9000)).encode())
    assert "cut short" in ibscope("explain", stdin=packed[:-900], status=3).stderr


def test_lines_that_are_pasted_in_the_explorer_are_explained():
    with Terminal(100, 30) as terminal:
        terminal.start("--demo")
        terminal.paste(nccl_error("gpu001", "10.2.0.3", status=10).strip())
        terminal.expect("The error is the program's")
        terminal.paste(nccl_start("gpu003", "10.2.0.3") +
                       nccl_error("gpu011", "10.2.0.3", "mlx5_2"))
        terminal.expect("The fabric is at fault")
        terminal.expect("gpu011: missing 1 of 4 adapters")
