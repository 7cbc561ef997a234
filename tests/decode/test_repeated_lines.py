"""Lines that a long capture repeats are printed from a cache, which must never give a stale one."""
import re

from decode.wire import GET_RESP, SMP, ibdump, mad, pack
from support.program import ibscope

PORT_INFO, PKEYS, LFT, UNKNOWN = 0x15, 0x16, 0x19, 0xff77


def printed(tmp_path, mads, pattern):
    capture = tmp_path / "capture"
    capture.write_bytes(ibdump(mads))
    return re.findall(pattern, ibscope("decode", capture).stdout, re.MULTILINE)


def test_equal_entries_of_other_blocks_keep_their_numbers(tmp_path):
    blocks = range(20)
    mads = [mad(SMP, GET_RESP, PKEYS, b"\x80\x01" * 32, modifier=block) for block in blocks]
    assert printed(tmp_path, mads, r"^  \w+\[(\d+)\] +0x8001") == [
        str(block * 32 + entry) for block in blocks for entry in range(32)]


def test_one_modifier_means_something_else_to_each_attribute(tmp_path):
    mads = [mad(SMP, GET_RESP, attribute, modifier=modifier)
            for attribute in (LFT, PORT_INFO, UNKNOWN) for modifier in (5, 6)]
    assert printed(tmp_path, mads * 9, r"AttributeModifier +0x00000005(.*)") == [
        " (block 5)", " (port 5)", ""] * 9


def test_more_values_than_the_cache_holds(tmp_path):
    values = [*range(3000), *range(3000)]
    mads = [mad(SMP, GET_RESP, PORT_INFO, pack(64, (352, 16, value), (128, 16, 1)))
            for value in values]
    assert printed(tmp_path, mads, r"^  MkeyViolations +(\d+)$") == list(map(str, values))
