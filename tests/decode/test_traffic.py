"""Pairs, conversations, transfers, names and changes, in captures built from the wire layout."""
import random
import struct

import pytest
from decode import wire
from decode.wire import (CM, GET, GET_RESP, PMA, SA, SEND, SET, SMP, between, decode, directed,
                         ibdump, mad, pack, pcap, texts)
from support.program import ibscope, ibscope_json, run

WINDOW = 32768
REQ, MRA, REJ, REP, RTU, DREQ, DREP = range(0x10, 0x17)


def capture(*packets):
    return pcap(197, [between(*each) for each in packets])


def column(data, *keys, options=(), status=0):
    rows = ibscope_json("decode", "--list", *options, stdin=data, status=status)["list"]
    return [tuple(row[key] for key in keys) if keys[1:] else row[keys[0]] for row in rows]


def test_two_clients_with_one_transaction_id():
    ask, reply = mad(PMA, GET, 0x12), mad(PMA, GET_RESP, 0x12)
    data = capture((5, 4, ask), (6, 7, ask), (6, 4, ask), (4, 5, reply), (5, 4, reply))
    assert column(data, "pair", "outcome") == [
        (4, "answered"), (None, "unanswered"), (None, "unanswered"), (1, None), (None, None)]


def test_two_routes_with_one_transaction_id():
    mads = [directed(GET, 0x11, path=(0, 1)), directed(GET, 0x11, path=(0, 2)),
            directed(GET_RESP, 0x11, path=(0, 1))]
    assert column(ibdump(mads), "pair") == [3, None, 1]


def test_retries_and_refusals():
    mads = [mad(SMP, GET, 0x15), mad(SMP, GET, 0x15), mad(SMP, GET_RESP, 0x15, status=0x1c),
            mad(SMP, GET, 0x11, tid=2), mad(SMP, GET, 0x12, tid=2)]
    assert column(ibdump(mads), "outcome", "conversation", "status") == [
        ("retried", 1, "0x0000"), ("refused", 1, "0x0000"), (None, 1, "0x001c"),
        ("unanswered", 4, "0x0000"), ("unanswered", 5, "0x0000")]
    summary = ibscope_json("decode", "--summary", stdin=ibdump(mads))
    assert [summary[key] for key in ("mads", "unanswered", "refused", "retried")] == [5, 2, 1, 1]


def test_a_pasted_pair_of_which_one_has_headers():
    request, reply = mad(PMA, GET, 0x12), mad(PMA, GET_RESP, 0x12)
    for first, second in (wire.infiniband(request), reply), (request, wire.infiniband(reply)):
        assert column(f"{first.hex()}\nand\n{second.hex()}", "pair") == [2, 1]


def cm(message, local, remote=0, tid=1):
    return mad(CM, SEND, message, struct.pack(">II", local, remote), tid=tid)


def test_connections():
    data = capture((1, 2, cm(REQ, 10)), (3, 2, cm(REQ, 10)), (2, 1, cm(MRA, 20, 10)),
                   (2, 1, cm(REP, 20, 10)), (2, 3, cm(REJ, 0, 10)), (1, 2, cm(RTU, 10, 20)),
                   (2, 1, cm(DREQ, 20, 10, tid=7)), (1, 2, cm(DREP, 10, 20, tid=7)),
                   (1, 2, cm(REQ, 10, tid=9)), (1, 2, cm(REQ, 10, tid=9)),
                   (1, 2, cm(REJ, 10, tid=9)))
    assert column(data, "pair", "outcome", "conversation") == [
        (4, "answered", 1), (5, "refused", 2), (1, None, 1), (1, None, 1), (2, None, 2),
        (None, None, 1), (8, "answered", 1), (7, None, 1),
        (None, "retried", 9), (None, "unanswered", 9), (None, None, 9)]
    assert column(cm(REQ, 10).hex() + "\n" + cm(REJ, 10).hex(), "outcome") == ["unanswered", None]


def node_info(guid):
    return pack(40, (16, 8, 1), (24, 8, 1), (96, 64, guid), (160, 64, guid + 1), (288, 8, 1))


NAMES = [f"a host whose name is long enough to be cut in two, number {n}" for n in range(1, 5)]


def segments():
    records = b"".join((struct.pack(">HH", lid, 0) + node_info(lid << 8)
                        + name.encode()).ljust(112, b"\0")
                       for lid, name in enumerate(NAMES, 1))
    return [wire.table(0x11, records[at:at + 200], 112, flags, number, length)
            for at, flags, number, length in [(0, 3, 1, 508), (200, 1, 2, 0), (400, 5, 3, 68)]]


def descriptions(decoded):
    return [field["text"] for each in decoded for field in each["fields"]
            if field["name"] == "NodeDesc"]


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 0, 2, 1), (0, 1, 2, 1, 2)], ids=str)
def test_a_transfer_is_put_together_once(order):
    ack = mad(SA, 0x12, 0x11, header=[(192, 16, 0x0102), (213, 3, 1), (224, 32, 3), (256, 32, 65)])
    data = ibdump([mad(SA, 0x12, 0x11), *(segments()[each] for each in order), ack])
    decoded = decode(data)
    assert descriptions(decoded) == NAMES
    assert texts(decoded[-1])["NewWindowLast"] == "65" and "PayloadLength" not in texts(decoded[-1])
    assert set(column(data, "conversation", "asker")) == {(1, NAMES[3])}


def test_a_transfer_that_lacks_a_segment_marks_its_cut():
    first, last = decode(ibdump(segments()[::2]))
    assert "Record 2 is cut at the end of the segment." in first["notes"]
    assert "Record 4 began in the segment before, and is not shown." in last["notes"]


def test_the_window():
    filler = between(1, 2, mad(PMA, SEND, 0x12))
    for gap, is_near in (WINDOW - 3, True), (WINDOW - 1, False):
        start = [between(4, 9, mad(PMA, GET, 0x12)), between(9, 4, segments()[0])]
        end = [between(9, 4, each) for each in (mad(PMA, GET_RESP, 0x12), *segments()[1:])]
        data = pcap(197, start + [filler] * (gap - 1) + end)
        rows = column(data, "outcome", "summary", options=["--where", "method!=Send"])
        assert rows[0][0] == ("answered" if is_near else "unanswered")
        assert rows[-1][1].endswith("4 records") == is_near


def test_a_long_list_is_whole_and_limits_and_sorts_across_its_pages():
    data = ibdump([wire.REQUEST]) + ibdump([wire.REPLY])[24:] * 101000
    assert ibscope("decode", "--list", stdin=data).stdout.count("\n") == 1 + 101001
    assert column(data, "number",
                  options=["--where", "number>1000", "--limit", 2000]) == [*range(1001, 3001)]
    assert column(data, "number", options=["--sort", "number", "--limit", 1]) == [101001]


def port_info(lid, state=2, key=0, capabilities=0):
    return pack(64, (0, 64, key), (128, 16, lid), (160, 32, capabilities), (224, 8, 1),
                (260, 4, state))


def found_at(path, guid, name, lid):
    return [directed(GET_RESP, 0x11, node_info(guid), path=path),
            directed(GET_RESP, 0x10, name, path=path),
            directed(GET_RESP, 0x15, port_info(lid), path=path, modifier=1)]


def test_an_address_that_comes_to_lead_elsewhere():
    ask = mad(PMA, GET, 0x12)
    mads = [ask, *found_at((0, 1), 0x100, b"old", 9), ask, *found_at((0, 1), 0x200, b"new", 9), ask]
    assert column(ibdump(mads), "node") == ["old"] * 5 + ["new"] * 4


def test_what_a_set_changes():
    key = 0x5ec2e75ec2e7
    sets = [mad(SMP, SET, 0x15, port_info(9, state=0, capabilities=2), modifier=1),
            mad(SMP, SET, 0x15, port_info(8, state=3, key=key), modifier=1),
            mad(SMP, SET, 0x15, port_info(8), modifier=2)]
    data = ibdump(found_at((0, 1), 0x100, b"host", 9) + sets)
    changed = [{"name": "Lid", "from": "9", "to": "8"},
               {"name": "LinkState", "from": "Initialize", "to": "Armed"}]
    assert column(data, "changes")[3:] == [[], changed, None]
    assert [change["name"] for change in column(data, "changes", options=["-K"])[4]][0] == "Mkey"
    assert column(data, "summary")[4].endswith("Armed, a key (-K shows it)")
    assert "Armed  (was Initialize)" in ibscope("decode", stdin=data).stdout
    assert column(data, "number", options=["--where", "Mkey>0"]) == []
    assert column(data, "number", options=["--where", "Mkey>0", "-K"]) == [5]


def test_fields_of_tables_and_mistyped_ones():
    data = ibdump([mad(SMP, GET_RESP, 0x19, bytes([1, port]), modifier=2) for port in (3, 7, 5)])
    assert column(data, "number", options=["--where", "Port[129]>3"]) == [2, 3]
    assert column(data, "number", options=["--where", "Port=5"]) == [3]
    assert column(data, "number", options=["--sort", "Port[129]"]) == [2, 3, 1]
    assert "the nearest is LinkState" in ibscope("decode", "--where", "LinkStat=1", stdin=data,
                                                 status=2).stderr


def test_port_is_the_one_that_the_modifier_names():
    port_info, p_keys, sl_to_vl, arbitration, lft = 0x15, 0x16, 0x17, 0x18, 0x19
    data = ibdump([mad(SMP, SET, attribute, bytes([3]), modifier=modifier, tid=tid)
                   for tid, (attribute, modifier) in enumerate([
                       (port_info, 1 << 31 | 3), (p_keys, 3 << 16 | 1), (sl_to_vl, 5 << 8 | 3),
                       (arbitration, 1 << 16 | 3), (sl_to_vl, 3 << 8 | 5), (lft, 3)])])
    assert column(data, "port") == [3, 3, 3, 3, 5, None]
    assert column(data, "number", options=["--where", "port=3"]) == [1, 2, 3, 4]
    assert column(data, "number", options=["--where", "Port=3"]) == [6]


RECORD = 16 + 306
DAMAGE = {
    "a huge length": lambda data, at: data[:at + 8] + b"\xff" * 4 + data[at + 12:],
    "a length that swallows others":
        lambda data, at: data[:at + 8] + struct.pack("<II", *[306 + 100] * 2) + data[at + 16:],
    "a short length": lambda data, at: data[:at + 8] + b"\x10\0\0\0" + data[at + 12:],
    "lost bytes": lambda data, at: data[:at + 100] + data[at + 130:],
    "zeroes": lambda data, at: data[:at] + bytes(RECORD) + data[at + RECORD:],
    "noise": lambda data, at: data[:at] + wire.noise(1, RECORD) + data[at + RECORD:],
}
NINE = ibdump([mad(PMA, GET, 0x12, wire.noise(tid, 192), tid=tid) for tid in range(1, 10)])
ALL_BUT_THE_FOURTH = [(number, f"0x{number:016x}") for number in range(1, 10) if number != 4]


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_costs_only_its_packet(damage):
    data = DAMAGE[damage](NINE, 24 + 3 * RECORD)
    assert column(data, "number", "tid", status=2) == ALL_BUT_THE_FOURTH
    assert "after packet 3" in ibscope("decode", "--summary", stdin=data, status=3).stderr


def test_a_wrong_time_before_the_damage_does_not_cost_the_rest():
    at = 24 + 2 * RECORD
    data = DAMAGE["zeroes"](NINE[:at] + b"\xff" * 4 + NINE[at + 4:], at + RECORD)
    assert column(data, "number", "tid", status=2) == ALL_BUT_THE_FOURTH
    assert column(NINE + NINE, "tid", status=2) == 2 * column(NINE, "tid")


def test_a_filtered_summary_says_that_it_counts_all():
    assert "of all the MADs" in ibscope("decode", "--summary", "--where", "attribute=PortCounters",
                                        stdin=NINE).stderr


def test_damage_in_pcapng(tmp_path):
    (tmp_path / "old").write_bytes(NINE)
    run("editcap", "-F", "pcapng", tmp_path / "old", tmp_path / "new")
    data = (tmp_path / "new").read_bytes()
    size, = struct.unpack("<I", data[-4:])
    at = len(data) - 6 * size
    for offset in 4, 8, 20:  # the block's length, its interface, and the packet's length
        damaged = data[:at + offset] + b"\xf0\x0f" + data[at + offset + 2:]
        assert column(damaged, "number", "tid", status=2) == ALL_BUT_THE_FOURTH


def test_pairs_are_mutual_in_any_order():
    pick = random.Random(25)
    mads = [(pick.randint(1, 3), pick.randint(1, 3),
             mad(pick.choice([SA, PMA]), pick.choice([GET, GET_RESP]), 0x12,
                 tid=pick.randint(1, 3)))
            for _ in range(2000)]
    rows = ibscope_json("decode", "--list", stdin=capture(*mads))["list"]
    answered = [row for row in rows if row["outcome"] == "answered"]
    assert len(answered) > 300
    for request in answered:
        reply = rows[request["pair"] - 1]
        assert [reply[key] for key in ("pair", "from", "to", "tid", "class")] == [
            request[key] for key in ("number", "to", "from", "tid", "class")]


def test_a_trap_s_summary_names_its_subject():
    def trap(number, *details):
        return mad(SMP, wire.TRAP, 2, pack(64, (0, 1, 1), (32, 16, number), (48, 16, 77), *details))

    mads = [*found_at((0, 1), 0x100, b"host", 9), trap(129, (96, 16, 5), (112, 8, 3)),
            trap(257, (96, 16, 9), (112, 16, 10), (128, 32, 0x10)),
            trap(65, (128, 16, 0xfe80), (248, 8, 7))]
    assert [summary.split("), ", 1)[1] for summary in column(ibdump(mads), "summary")[3:]] == [
        "LID 5, port 3", "Key 0x00000010, SLID 9 (host), DLID 10", "GID fe80::7"]


def rejection(reason, length=0, information=b"", private=b"", tid=1):
    return mad(CM, SEND, REJ, struct.pack(">IIxBH72s", 0, 10, length << 1, reason, information)
               + private, tid=tid)


@pytest.mark.parametrize("reason, length, information, expected", [
    (26, 1, b"\x30", {"SupportedMTU": "1024"}), (26, 0, b"\x30", {}), (8, 1, b"\x30", {}),
    (4, 8, bytes(7) + b"\7", {"CAGUID": "0x0000000000000007"}),
    (12, 16, b"\xfe\x80" + bytes(13) + b"\7", {"PortGID": "fe80::7"}),
    (25, 16, b"\xfe\x80" + bytes(13) + b"\7", {"RedirectGID": "fe80::7"}),
    (13, 2, b"\0\7", {}), (19, 2, b"\0\7", {})])
def test_a_rejection_s_additional_information(reason, length, information, expected):
    assert texts(wire.decode_one(rejection(reason, length, information)),
                 "Reject information") == expected


def test_nvme_s_private_data_agrees_with_tshark(tmp_path):
    def request(port, tid, lid=2):
        return mad(CM, SEND, REQ, pack(232, (0, 32, 10), (64, 64, 0x1060000 + port), (256, 24, 1),
                                       (416, 16, 1), (432, 16, lid), (1128, 4, 4),
                                       (1408, 80, struct.pack("<5H", 0, 3, 300, 299, 513))),
                   tid=tid)

    accept = mad(CM, SEND, REP, struct.pack(">II28x", 20, 10) + struct.pack("<HH", 0, 260), tid=2)
    data = capture((1, 2, request(4420, 1)), (2, 1, rejection(28, private=b"\0\0\6\0")),
                   (1, 2, request(4420, 2)), (2, 1, accept),
                   (1, 3, request(80, 3, lid=3)), (3, 1, rejection(28, private=b"\0\0\6\0", tid=3)))
    (tmp_path / "pcap").write_bytes(data)
    names = {"QueueID": "req.qid", "HostReceiveQueueSize": "req.hrqsize",
             "HostSendQueueSize": "req.hsqsize",
             "ControllerID": "req.cntlid", "ControllerReceiveQueueSize": "rsp.crqsize",
             "NVMeStatus": "rej.status"}
    theirs = run("tshark", "-r", tmp_path / "pcap", "-T", "fields",
                 *(word for name in names.values()
                   for word in ("-e", "nvme-rdma.cm." + name))).stdout
    ours = [{name: int(text.split()[0]) for name, text in texts(each, "NVMe").items()
             if name in names}
            for each in decode(data)]
    assert ours == [{name: int(value, 0) for name, value in zip(names, line.split("\t")) if value}
                    for line in theirs.splitlines()]
    assert [len(each) for each in ours] == [4, 1, 4, 1, 0, 0]
    assert column(data, "number",
                  options=["--where", "HostReceiveQueueSize=300 or NVMeStatus=6"]) == [1, 2, 3]
    encoded = ibscope("encode", "cm", "send", "REQ", "ServiceID=0x1061144", "QueueID=3").stdout
    assert texts(wire.decode_one(encoded))["QueueID"] == "3"


def test_a_list_and_a_filter_say_what_the_whole_tree_does():
    pick = random.Random(25)
    mads = [mad(class_, pick.choice([GET, SET, GET_RESP, SEND, 0x92]), attribute,
                wire.noise(attribute, pick.choice([0, 64])), tid=pick.randint(1, 99))
            for class_ in (SMP, wire.DIRECTED, SA, PMA, CM) for attribute in 3 * [*range(0x3a)]]
    decoded = decode(ibdump(mads))
    assert column(ibdump(mads), "summary") == [each["summary"] for each in decoded]
    for name in "Lid", "HopCount", "CapabilityMask", "BaseVersion":
        assert column(ibdump(mads), "number", options=["--where", f"{name}!=null"]) == [
            number for number, each in enumerate(decoded, 1)
            if name.lower() in (field["name"].split("[")[0].lower() for field in each["fields"])]
