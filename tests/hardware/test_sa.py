"""`sa`: what is asked, from the wire layout. tests/kernel holds the answers against saquery."""
import pytest
from hardware.agents import SA, SMP, get, put, sa_table, with_status

DATA = 56 * 8


def serve(network, records):
    network["leaf1"].script = lambda request, reply: (
        sa_table(reply, records) if request.mgmt_class == SA else reply)


def test_the_mask_comes_from_the_fields_and_nothing_is_discovered(kernel, network):
    serve(network, [put(bytes(64), (320, 16, lid), (336, 16, 4)) for lid in (7, 8)])
    records = kernel.json("sa", "PathRecord", "SLID=4", "SL=3")["records"]
    query, = kernel.sent((SA, 0x35))
    assert (query.method, get(query.mad, 384, 64)) == (0x12, 1 << 5 | 1 << 15)
    assert (get(query.mad, DATA + 336, 16), get(query.mad, DATA + 428, 4)) == (4, 3)
    assert [field["raw"] for record in records for field in record["fields"]
            if field["name"] == "DLID"] == ["0x0007", "0x0008"]
    assert {request.path for request in kernel.requests if request.mgmt_class == SMP} == {()}
    assert "PathRecord: SLID 4, DLID 8" in kernel.ibscope("sa", "pr", "SLID=4", "--list").stdout
    assert "2,DLID,8" in kernel.ibscope("--csv", "sa", "pr", "SLID=4").stdout


@pytest.mark.parametrize("words, said", [
    (["PathRecord"], "give SLID"), (["Nonsense"], "NodeRecord"), (["TraceRecord"], "only Get"),
    (["SwitchInfoRecord", "LinearFdbTop=1"], "it can by: LID"),
    (["NodeRecord", "LDI=4"], "the nearest is LID"),
    (["PathRecord", "XLID=leaf1"], "no field"), (["PathRecord", "SLID=70000"], "up to 65535")])
def test_a_bad_query_is_not_sent(kernel, words, said):
    assert said in kernel.ibscope("sa", *words, status=2).stderr and not kernel.requests


@pytest.mark.parametrize("change, said", [(lambda reply: None, "no usable answer"),
                                          (lambda reply: with_status(reply, 0x700), "denied")])
def test_a_failure_is_no_empty_table(kernel, network, change, said):
    network["leaf1"].script = lambda request, reply: (
        change(reply) if request.mgmt_class == SA else reply)
    assert said in kernel.ibscope("sa", "NodeRecord", status=3).stderr


def test_multicast_lists_a_group_that_only_the_sa_knows(kernel, network):
    serve(network, [put(bytes(56), (0, 128, 0xff12 << 112 | 9), (288, 16, 0xd000))])
    group = kernel.json("multicast")["groups"][-1]
    assert (group["mlid"], group["mgid"], group["switches"]) == (0xd000, "ff12::9", 0)


def test_the_members_of_a_group_can_be_told_apart_in_a_list(kernel, network):
    serve(network, [put(bytes(56), (128, 128, 0xfe80 << 112 | guid)) for guid in (7, 8)])
    assert "PortGID fe80::8" in kernel.ibscope("sa", "MCMemberRecord", "--list").stdout
