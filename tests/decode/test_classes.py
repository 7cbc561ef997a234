"""What each class's bytes mean. The positions here come from the specifications."""
import struct

import pytest
from decode import wire
from decode.wire import (CC, CM, GET, GET_RESP, NODE_INFO, PMA, REPORT, SA, SEND, SET, SMP, TRAP,
                         decode_one, directed, mad, pack, table, texts)
from support.program import ibscope, ibscope_json

GID = bytes.fromhex("fe800000000000000002c90300000abc")
KEY = 0x5ec2e75ec2e75ec2
OPA = {"base": 0x80}


def notice(trap, *details, size=64):
    return pack(size, (0, 1, 1), (1, 7, 1), (8, 24, 2), (32, 16, trap), (48, 16, 77), *details)


def vendor(class_, attribute, data, oui=0x001405):
    return mad(class_, GET_RESP, attribute, data, at=40, header=[(296, 24, oui)])


def member(attribute, data):
    data = data.ljust(-(-len(data) // 8) * 8, b"\0")
    return struct.pack(">HHI", attribute, len(data) // 8, 0) + data


OPA_NODE = pack(44, (0, 16, 0x8080), (16, 8, 1), (24, 8, 1), (128, 64, 0x0011750101020304),
                (272, 16, 0x24f0), (328, 24, 0x001175))
PATH = pack(64, (320, 16, 7), (336, 16, 9), (432, 8, 0x85), (440, 8, 0x91))

CASES = {
    "status": (mad(SMP, GET_RESP, 0x15, status=0x0d),
               {"Status": "0x000d (busy, method and attribute not supported)"}),
    "sa status": (mad(SA, GET_RESP, 0x35, status=0x0300), {"Status": "0x0300 (No Records)"}),
    "route": (directed(GET_RESP, 0x11, NODE_INFO, header=[(48, 8, 1)], status=0x1c),
              {"Direction": "1 (returning)", "HopPointer": "1", "InitialPath": "0,1,7",
               "ReturnPath": "0,3,1", "Status": "0x001c (bad field or modifier)"}),
    "edr switch port": (mad(SMP, GET_RESP, 0x15, pack(64, (248, 8, 2), (260, 4, 4), (280, 4, 4),
                                                      (496, 4, 2)), modifier=0x80000003),
                        {"Link": "4X EDR",
                         "AttributeModifier": "0x80000003 (port 3, extended speeds)"}),
    "qdr": (mad(SMP, GET_RESP, 0x15, pack(64, (248, 8, 16), (260, 4, 4), (280, 4, 4))),
            {"Link": "2X QDR or FDR10"}),
    "fec": (mad(SMP, GET_RESP, 0x33, pack(64, (112, 16, 1), (128, 16, 2), (144, 16, 3),
                                          (160, 16, 4))),
            {"HDRFECModeSupported": "0x0001", "HDRFECModeEnabled": "0x0002",
             "NDRFECModeSupported": "0x0003", "NDRFECModeEnabled": "0x0004"}),
    "lft": (mad(SMP, SET, 0x19, bytes([255, 17]), modifier=3),
            {"Port[192]": "255 (no route)", "Port[193]": "17",
             "AttributeModifier": "0x00000003 (block 3)"}),
    "mft": (mad(SMP, SET, 0x1b, b"\0\0\x80\x0e", modifier=0x20000001),
            {"PortMask[0xc021]": "ports 33-35, 47",
             "AttributeModifier": "0x20000001 (block 1, position 2)"}),
    "rft": (mad(SMP, SET, 0x1a, pack(8, (32, 16, 40), (48, 1, 1), (49, 3, 2), (56, 8, 6))),
            {"LID[1]": "40", "Valid[1]": "1", "LMC[1]": "2", "Port[1]": "6"}),
    "pkeys": (mad(SMP, GET_RESP, 0x16, b"\xff\xff\0\5", modifier=0x00040001),
              {"PKey[33]": "0x0005 (limited)",
               "AttributeModifier": "0x00040001 (port 4, block 1)"}),
    "vlarb": (mad(SMP, GET_RESP, 0x18, b"\2\x40", modifier=0x00030007),
              {"VL[0]": "2", "Weight[0]": "64",
               "AttributeModifier": "0x00030007 (port 7, high priority, entries 0-31)"}),
    "vendor diag": (mad(SMP, GET_RESP, 0x30, b"\0\2\xab\xcd"),
                    {"NextIndex": "2", "DiagData": "abcd0000, then 58 zero bytes"}),
    "64 bytes of description": (mad(SMP, GET_RESP, 0x10, b"x" * 63 + b"y", header=[(1024, 8, 65)]),
                                {"NodeDesc": "x" * 63 + "y"}),
    "port lft": (mad(SMP, GET_RESP, 0xff19, b"\xff\5", modifier=2),
                 {"Port[128]": "255 (unused)", "Port[129]": "5"}),
    "port group": (mad(SMP, GET_RESP, 0xff21, b"\0\3", modifier=0x00020001),
                   {"Group[65]": "3", "AttributeModifier": "0x00020001 (tier 2, block 1)"}),
    "lid mask": (mad(SMP, GET_RESP, 0xff22, b"\x80" + bytes(61) + b"\x01\xf2", modifier=1),
                 {"LIDMask": "LIDs 513, 516-520, 1023"}),
    "trap 64": (mad(SA, REPORT, 2, notice(64, (128, 128, GID), (512, 128, GID), size=80)),
                {"GID": "fe80::2:c903:0:abc", "IssuerGID": "fe80::2:c903:0:abc"}),
    "trap 66": (mad(SA, REPORT, 2, notice(66, (128, 16, 0xff12))), {"MGID": "ff12::"}),
    "trap 128": (mad(SMP, TRAP, 2, notice(128, (80, 16, 5))),
                 {"LID": "5", "IssuerLID": "77", "TrapNumber": "128 (link state changed)",
                  "Type": "1 (urgent)", "ProducerType": "2 (switch)"}),
    "trap 131": (mad(SMP, TRAP, 2, notice(131, (96, 16, 5), (112, 8, 9))),
                 {"LID": "5", "Port": "9"}),
    "trap 144": (mad(SMP, TRAP, 2, notice(144, (127, 1, 1), (128, 32, 2), (160, 16, 1))),
                 {"CapabilityMask": "0x00000002 IsSM", "ChangeFlags": "0x0001 NodeDescription"}),
    "trap 145": (mad(SMP, TRAP, 2, notice(145, (128, 64, 0xabc))),
                 {"SystemImageGUID": "0x0000000000000abc"}),
    "trap 256": (mad(SMP, TRAP, 2, notice(256, (144, 16, 0x15), (264, 1, 1), (266, 6, 2),
                                          (272, 240, b"\0\4\5\6"))),
                 {"BadAttributeID": "0x0015", "DRNotice": "1", "DRNoticeReturnPath": "0,4,5"}),
    "trap 257": (mad(SMP, TRAP, 2, notice(257, (112, 16, 6), (128, 32, 0x8003), (160, 4, 2),
                                          (200, 24, 0x48), (352, 128, GID))),
                 {"LID2": "6", "Key": "0x00008003", "SL": "2", "QP2": "0x000048",
                  "GID2": "fe80::2:c903:0:abc"}),
    "trap 259": (mad(SMP, TRAP, 2, notice(259, (128, 16, 0x8003), (184, 24, 1), (464, 16, 8),
                                          (480, 8, 3))),
                 {"P_Key": "0x8003 (full)", "QP2": "0x000001", "SwitchLID": "8", "Port": "3"}),
    "vendor trap": (mad(SMP, TRAP, 2, pack(64, (8, 24, 0x2c9), (32, 16, 128), (80, 8, 0xab))),
                    {"VendorID": "0x0002c9 (Mellanox)", "DeviceID": "0x0080",
                     "Data[10]": "0xab0000000000"}),
    "inform": (mad(SA, SET, 3, pack(36, (128, 16, 0xffff), (184, 8, 1), (208, 16, 65),
                                    (264, 24, 4))),
               {"LIDRangeBegin": "65535 (all)", "Subscribe": "1",
                "TrapNumber": "65 (GID out of service)", "ProducerType": "4 (class manager)"}),
    "sa capabilities": (mad(SA, GET_RESP, 1, pack(72, (16, 16, 0x600), (32, 27, 2), (224, 16, 3))),
                        {"CapabilityMask": "0x0600 UDMulticast, MultiPath", "RedirectLID": "3",
                         "CapabilityMask2": "0x0000002 QoS"}),
    "pma capabilities": (mad(PMA, GET_RESP, 1, pack(72, (16, 16, 0x200), (480, 16, 4))),
                         {"CapabilityMask": "0x0200 ExtendedWidth", "TrapLID": "4"}),
    "query": (mad(SA, GET, 0x35, PATH, header=[(384, 64, 1 << 4 | 1 << 7 | 1 << 19 | 1 << 40)]),
              {"ComponentMask": "0x0000010000080090 (DLID, bit 7, Rate, bit 40)", "MTU": "4096",
               "Rate": "200 Gb/s", "RateSelector": "exactly"}),
    "port query": (mad(SA, GET, 0x12, header=[(384, 64, 1 << 7 | 1 << 34 | 1 << 57)]),
                   {"ComponentMask": "0x0200000400000080 (CapMask, OperVLs, LinkSpeedExtEnabled)"}),
    "join": (mad(SA, SET, 0x38, pack(52, (288, 16, 0xc001), (384, 8, 0x21), (392, 1, 1)),
                 header=[(384, 64, 1 << 16)]),
             {"MLID": "0xc001 (multicast)", "JoinState": "0x1 FullMember", "ProxyJoin": "1",
              "ComponentMask": "0x0000000000010000 (JoinState)"}),
    "multipath": (mad(SA, 0x14, 0x3a, pack(24, (41, 7, 4), (120, 8, 1), (128, 8, 2)) + bytes(32)
                      + GID),
                  {"NumbPath": "4", "SGID[0]": "::", "DGID[1]": "fe80::2:c903:0:abc"}),
    "ats": (mad(SA, SET, 0x31, pack(176, (0, 64, 0x10000ce100415453), (384, 512, b"DAPL"),
                                    (992, 32, 0x0a000007), (1152, 256, b"n1")),
                header=[(384, 64, 1 << 22 | 1 << 36)]),
            {"ServiceName": "DAPL", "ATSNodeAddr": "10.0.0.7", "ATSNodeName": "n1",
             "ServiceData8[15]": "0x07",
             "ComponentMask": "0x0000001000400000 (ServiceData8[15], ServiceData64[1])"}),
    "mft record": (mad(SA, GET_RESP, 0x17, pack(72, (16, 4, 1), (23, 9, 2), (64, 16, 1))),
                   {"PortMask[0xc040]": "ports 16"}),
    "qp1 dropped": (mad(PMA, GET_RESP, 0x12, pack(44, (160, 16, 3), (176, 16, 0xffff))),
                    {"QP1Dropped": "3", "VL15Dropped": "65535 (saturated)"}),
    "discards": (mad(PMA, GET_RESP, 0x16, pack(12, (8, 8, 2), (80, 16, 9))),
                 {"PortSelect": "2", "PortSwHOQLifetimeLimitDiscards": "9"}),
    "switch log": (mad(CC, GET_RESP, 0x13, pack(224, (0, 8, 1), (64, 256, 0x16), (416, 16, 5)),
                       at=32), {"PortMap": "1-2, 4", "SLID[1]": "5"}),
    "adapter log": (mad(CC, GET_RESP, 0x13, pack(224, (0, 8, 2), (96 + 12 * 128 + 80, 16, 6)),
                        at=32), {"Remote_LID_CN_Entry[12]": "6"}),
    "control table": (mad(CC, GET_RESP, 0x17, pack(8, (0, 16, 127), (48, 2, 3), (50, 14, 9)),
                          modifier=1),
                      {"CCTI_Limit": "127", "CCT_Shift[65]": "3", "CCT_Multiplier[65]": "9"}),
    "reject": (mad(CM, SEND, 0x12, pack(12, (64, 2, 1), (80, 16, 8))),
               {"MessageRejected": "REP", "Reason": "8 (invalid service ID)"}),
    "mra": (mad(CM, SEND, 0x11, pack(11, (64, 2, 2), (72, 5, 18), (80, 8, 7))),
            {"MessageMRAed": "LAP", "ServiceTimeout": "18 (1.1 s)"}),
    "sidr": (mad(CM, SEND, 0x18, pack(24, (32, 8, 3), (64, 24, 5), (160, 32, 6))),
             {"SIDRStatus": "3 (no QP available)", "QPN": "0x000005", "Q_Key": "0x00000006"}),
    "lap": (mad(CM, SEND, 0x19, pack(64, (176, 16, 2), (472, 8, 3), (480, 8, 4), (490, 6, 16),
                                     (496, 4, 5))),
            {"AlternateRemotePortLID": "2", "AlternateTrafficClass": "3", "AlternateHopLimit": "4",
             "AlternatePacketRate": "100 Gb/s", "AlternateSL": "5"}),
    "rdma cm": (mad(CM, SEND, 0x10, pack(232, (64, 64, 0x01061234), (1128, 4, 4),
                                         (1376, 32, 0x0a000002))),
                {"ServiceID": "0x0000000001061234 (RDMA CM, TCP port 4660)",
                 "DestinationIP": "10.0.0.2"}),
    "general info": (mad(0x0a, GET_RESP, 0x17, pack(108, (80, 16, 0xd2f0), (336, 8, 11),
                                                    (400, 16, 0x2021), (448, 128, b"MT_1")), at=24),
                     {"DeviceID": "0xd2f0", "FWMinor": "11", "Year": "2021", "PSID": "MT_1"}),
    "ibping": (vendor(0x32, 0, b"n1.example"),
               {"HostName": "n1.example", "OUI": "0x001405 (OpenFabrics)"}),
    "ibsysstat": (vendor(0x33, 0x12, b"cpu 0: fast"), {"CPUInfo": "cpu 0: fast"}),
    "other vendor": (vendor(0x33, 0x12, b"\xaa" * 17, oui=0x123456),
                     {"OUI": "0x123456", "Data[16]": "aa000000, then 12 zero bytes"}),
    "unknown class": (mad(0x55, 0x44, 0x9999, b"\1\2", at=24),
                      {"MgmtClass": "0x55 (unknown)", "Data[0]": "01020000, then 12 zero bytes"}),
    "opa route": (mad(0x81, GET_RESP, 0x11, OPA_NODE, at=176, size=220, **OPA, header=[
        (56, 8, 2), (256, 32, 0xffffffff), (288, 32, 0x12345), (320, 512, b"\0\1\11"),
        (832, 512, b"\0\4\1")]),
        {"DrSLID": "4294967295 (permissive)", "DrDLID": "74565", "InitialPath": "0,1,9",
         "ReturnPath": "0,4,1", "NodeType": "Fabric Interface", "DevId": "0x24f0"}),
    "opa aggregate": (mad(SMP, GET_RESP, 0x80, member(0x11, OPA_NODE) + member(0x87, b"\7" * 8)
                          + member(0x10, b"hfi1_0".ljust(64, b"\0")), modifier=3, at=32, size=600,
                          **OPA),
                      {"Guid": "0x0011750101020304", "NodeDesc": "hfi1_0",
                       "Data[64]": "0x0707070707070707"}),
    "opa sa": (mad(SA, GET_RESP, 1, pack(80, (16, 16, 0x8000), (32, 27, 1 << 25), (224, 32, 70000),
                                         (608, 5, 17), (592, 16, 0x8001)), size=136, **OPA),
               {"CapabilityMask": "0x8000 PAServices", "RedirectLID": "70000", "TrapSL": "17",
                "CapabilityMask2": "0x2000000 SwitchCostRecords", "RedirectPKey": "0x8001 (full)"}),
    "opa pm": (mad(PMA, GET_RESP, 1, pack(80, (16, 16, 0x201)), at=24, size=104, **OPA),
               {"CapabilityMask": "0x0201 Trap, bit 9"}),
    "opa pa": (mad(0x32, GET_RESP, 1, pack(80, (16, 16, 0x800)), at=56, size=136, **OPA),
               {"CapabilityMask": "0x0800 TopologyInformation"}),
}


@pytest.mark.parametrize("case", CASES)
def test_meaning(case):
    data, expected = CASES[case]
    may_be_keys = case in ("other vendor", "vendor trap", "unknown class", "opa aggregate")
    decoded = decode_one(data.hex(), *(["-K"] if may_be_keys else []))
    assert {name: texts(decoded).get(name) for name in expected} == expected
    assert (decoded["class"], decoded["method"]) == (data[1], data[3])
    for field in decoded["fields"]:
        bits = int.from_bytes(data, "big") >> len(data) * 8 - field["bit"] - field["bits"]
        assert field["raw"] is None or int(field["raw"], 16) == bits % (1 << field["bits"])


def values(decoded, name):
    return [field["text"] for field in decoded["fields"] if field["name"] == name]


def test_table_steps_by_attribute_offset():
    links = [pack(6, (0, 16, lid), (32, 16, lid + 100)) for lid in (1, 2, 3)]
    stale = table(0x20, [*links, links[0]], 16, length=20 + 3 * 16)
    decoded = decode_one(stale.hex())
    assert values(decoded, "ToLID") == ["101", "102", "103"]
    assert decoded["summary"] == "SA GetTableResp LinkRecord: 3 records"


def node_records(count):
    return b"".join((pack(4, (0, 16, lid)) + NODE_INFO[:40] + b"node%d" % lid).ljust(112, b"\0")
                    for lid in range(1, count + 1))


def test_table_that_linux_put_together():
    whole = table(0x11, node_records(9), 112, flags=3, size=56 + 9 * 112)
    first, second = wire.decode(whole.hex() + "\n" + wire.REQUEST.hex())
    assert values(first, "NodeDesc") == [f"node{lid}" for lid in range(1, 10)]
    assert first["notes"] == [] and second["attribute"] == 0x11


def test_later_segment_starts_inside_a_record():
    decoded = decode_one(table(0x11, node_records(9)[200:400], 112, flags=1, segment=2).hex())
    assert decoded["summary"].endswith(": segment 2 of an incomplete table")
    assert values(decoded, "LID") == ["3", "4"]
    assert "segment 2" in decoded["notes"][0]


def test_empty_request_shows_no_values():
    assert "LinkState" not in texts(decode_one(directed(GET, 0x15).hex()))


def test_nonsense_is_reported():
    assert "at most 63" in decode_one(mad(0x81, GET, 0x11, header=[(56, 8, 200)]).hex())["notes"][0]
    long = mad(SMP, GET_RESP, 0x80, b"\0\x10\0\x7f\0\0\0\0abc", modifier=2, at=32, size=48, **OPA)
    assert "runs past" in decode_one(long.hex())["notes"][0]


def test_the_adaptive_routing_attributes_are_not_taken_for_qlogics():
    info = texts(decode_one(mad(SMP, GET_RESP, 0xff20, b"\x10\0\0\1\0\0\0\0\0\x06").hex()))
    assert [info[name] for name in ("BySLEn", "FREnabled", "E", "EnableBySLMask")] == [
        "1", "0", "1", "0x0006"]
    for attribute in range(0xff20, 0xff24):
        decoded = decode_one(mad(SMP, GET_RESP, attribute, b"\1").hex())
        assert "NVIDIA" in decoded["notes"][0] or "Mellanox" in decoded["notes"][0]
        assert "assumes a QLogic" not in decoded["notes"][0]


def test_reed_solomon_counters():
    data = mad(PMA, GET_RESP, 0x1f, pack(152, (1152, 32, 7))).hex()
    assert "--as PortExtendedSpeedsCountersRSFEC" in decode_one(data)["notes"][0]
    chosen = decode_one(data, "--as", "PortExtendedSpeedsCountersRSFEC")
    assert texts(chosen)["PortFECUncorrectableBlockCtr"] == "7"


PORT_RECORDS = pack(72, (0, 16, 1), (32, 64, KEY)) * 9
KEYED = {
    "m_key": mad(SMP, GET, 0x11, header=[(192, 64, KEY)]),
    "port info": directed(SET, 0x15, pack(64, (0, 64, KEY))),
    "cut short": directed(SET, 0x15, pack(64, (0, 64, KEY)))[:70],
    "sm info": mad(SMP, GET_RESP, 0x20, pack(64, (64, 64, KEY))),
    "trap": mad(SMP, TRAP, 2, notice(256, (192, 64, KEY))),
    "sa": mad(SA, GET, 0x35, header=[(288, 64, KEY)]),
    "service": mad(SA, SET, 0x31, pack(176, (320, 64, KEY))),
    "records": table(0x12, PORT_RECORDS[:144], 72),
    "across segments": table(0x12, PORT_RECORDS[:200], 72, flags=3),
    "piece of a record": table(0x12, pack(200, (32, 64, KEY)), 72, flags=1, segment=2),
    "congestion": mad(CC, SET, 0x12, pack(16, (0, 64, KEY)), header=[(192, 64, KEY)]),
    "baseboard": mad(0x05, SET, 0x10, pack(16, (0, 64, KEY)), at=64, header=[(192, 64, KEY)]),
    "opa port info": mad(SMP, GET_RESP, 0x15, pack(248, (896, 64, KEY)), at=32, size=280, **OPA),
    "opa member": mad(SMP, GET_RESP, 0x80, member(0x20, pack(16, (64, 64, KEY))), modifier=1, at=32,
                      size=56, **OPA),
}


@pytest.mark.parametrize("case", KEYED)
def test_keys_show_only_on_request(case):
    def shown(*options):
        return ibscope("decode", "-v", *options, stdin=KEYED[case].hex()).stdout.replace(" ", "")

    assert "5ec2e7" not in shown() + shown("--json")
    assert "5ec2e7" in shown("-K") and "5ec2e7" in shown("-K", "--json")


def test_text_from_a_mad_stays_text():
    hostile = mad(SMP, GET_RESP, 0x10, b"\033]0;x\7\n\xff").hex()
    for options in [], ["--list"], ["--json"]:
        assert "\033" not in ibscope("decode", *options, stdin=hostile).stdout


def test_names_from_a_fabric():
    nodes = ibscope_json("--demo", "nodes")["nodes"]
    node = next(each for each in nodes if each["type"] == "switch")
    first_hop = ibscope_json("--demo", "show", "nodedesc", "0,1")["fields"][0]["text"]
    data = directed(GET_RESP, 0x20, pack(64, (0, 64, int(node["guid"], 16))), path=(0, 1))
    paste = data.hex() + "\n" + mad(SMP, TRAP, 2, notice(128, (80, 16, node["lid"]))).hex()
    named = {field["name"]: field.get("node") for each in wire.decode(paste, "--demo")
             for field in each["fields"]}
    assert (named["SmInfoGuid"], named["LID"]) == (node["name"], node["name"])
    assert named["InitialPath"] in first_hop
    assert all("node" not in field for field in wire.decode(paste)[0]["fields"])
