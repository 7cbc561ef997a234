"""-f CAPTURE, on captures built from the wire layout."""
import json

import pytest
from decode import wire
from decode.wire import (FAR, GET, GET_RESP, M_KEY, PMA, SWEEP, SWEEP_START, directed, ibdump, mad,
                         node_replies, pack, port_reply, smp_reply)
from support.program import ibscope


def answer(mads, *words, status=0, step_us=50):
    data = ibdump(mads, step_us)
    return json.loads(ibscope("--json", "-f", "-", *words, stdin=data, status=status).stdout)


def cables(mads, **options):
    return {(link["a"]["name"], link["a"]["port"], link["b"]["name"])
            for link in answer(mads, "links", **options)["links"]}


@pytest.mark.parametrize("lacking", range(len(SWEEP)))
def test_any_reply_that_is_missing_makes_it_partial(lacking):
    assert "is partial" in answer(SWEEP[:lacking] + SWEEP[lacking + 1:], "links",
                                  status=3)["notes"][0]


def test_the_latest_cables_are_shown():
    assert cables(SWEEP) == {("leaf", 1, "here"), ("leaf", 2, "far")}
    pulled = [*SWEEP, port_reply((0, 1), 2, is_up=False)]
    assert {row["name"] for row in answer(pulled, "nodes")["nodes"]} == {"here", "leaf"}
    moved = [*pulled, port_reply((0, 1), 3), *node_replies((0, 1, 3), FAR, b"far", 1)]
    assert cables(moved) == {("leaf", 1, "here"), ("leaf", 3, "far")}


def test_a_node_is_mute_only_if_its_reply_was_due():
    mads = [*SWEEP_START, directed(GET, 0x11, path=(0, 1, 2), tid=7), port_reply((0, 1), 1)]
    for step_us, is_mute in (50, False), (2000000, True):
        findings = answer(mads, "problems", status=None, step_us=step_us)["findings"]
        assert any("no reply from the node behind" in each["message"]
                   for each in findings) == is_mute


def test_keys_never_enter_the_model():
    fields = answer(SWEEP, "-K", "show", "portinfo", "far")["fields"]
    assert f"{M_KEY:x}" not in json.dumps(fields) and fields[0]["name"] == "Mkey"


def test_counters_go_to_the_port_with_their_lid():
    counters = mad(PMA, GET_RESP, 0x12, pack(44, (8, 8, 2), (32, 16, 777)))
    shown = answer([*SWEEP, counters], "counters", "leaf", 2, status=None)
    assert "777" in json.dumps(shown)
    assert "777" not in json.dumps(answer([*SWEEP, counters], "counters", "leaf", 1, status=None))


def test_one_set_of_every_sl_to_vl_table():
    mads = [*SWEEP, smp_reply((0, 1), 0x17, bytes([0x01] * 8), 0x30000),
            smp_reply((0, 1), 0x17, bytes([0x22] * 8), 0x20002)]
    for number, vls in (1, [0, 1] * 8), (2, [2] * 16):
        assert [row["vls"]
                for row in answer(mads, "show", "sl2vl", "leaf", number)["entries"]] == [vls] * 4


def test_a_capture_that_describes_no_node():
    assert "no whole NodeInfo" in ibscope("-f", "-", "nodes", stdin=ibdump([wire.REQUEST]),
                                          status=2).stderr
