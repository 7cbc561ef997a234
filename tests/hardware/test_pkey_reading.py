"""What following the P_Key costs. On mlx5, each entry that is read is a firmware command."""
from hardware.agents import PMA


def test_a_watch_reads_only_the_entry_in_use(kernel):
    kernel.ports[0].pkeys = (0x8001, 0, 0xffff, 0)
    kernel.ibscope("--interval", 1, "events", 70)
    assert len(kernel.device_reads) == 1
    assert set(kernel.pkey_reads) == {2} and 60 < len(kernel.pkey_reads) <= 141


def test_a_limited_member_finds_full_membership_at_another_index(kernel):
    kernel.ports[0].pkeys = (0x7fff, 0, 0, 0)
    kernel.at(3, setattr, kernel.ports[0], "pkeys", (0x7fff, 0xffff, 0, 0))
    kernel.ibscope("--interval", 2, "events", 70)
    assert len(kernel.device_reads) == 2
    assert {request.pkey for request in kernel.requests
            if request.mgmt_class == PMA and request.sent_us > 64e6} == {0xffff}
