"""The key files that opensm itself writes."""
import re

from support.simulator import Simulator
from support.topology import fat_tree
from support.waiting import wait_for


def keys_sent(simulator, *options, **variables):
    log = simulator.folder / "wire.log"
    log.unlink(missing_ok=True)
    simulator.ibscope(*options, "links", wire=True, env={"WIRE_LOG": str(log), **variables})
    mads = [bytes.fromhex(digits) for digits in re.findall(r"[0-9a-f]{128,}", log.read_text())]
    return {int.from_bytes(mad[24:32], "big") for mad in mads if mad[1:4] == b"\x81\1\1"}


def test_every_smp_carries_the_key_of_the_port_that_it_reaches():
    with Simulator(fat_tree(16, 8)) as simulator:
        cache = simulator.folder / "opensm0"
        wait_for(lambda: simulator.log("opensm0/guid2mkey").count("0x") == 2 * 22
                 and simulator.log("opensm0/neighbors").count(":") == 2 * 64)
        simulator.kill_sm()
        # ibsim keeps no M_Key, so opensm lists zeroes. Here each port's key becomes its GUID.
        listed = re.sub(r"(0x\w+) 0x0+", r"\1 \1", simulator.log("opensm0/guid2mkey"))
        (cache / "guid2mkey").write_text(listed)
        keys = {int(word, 16) for word in listed.split()}
        assert len(keys) == 22 and keys_sent(simulator, "--keys", cache) == keys
        assert keys_sent(simulator, OSM_CACHE_DIR=str(cache)) == keys
        assert keys_sent(simulator, "-y", 5, OSM_CACHE_DIR=str(cache)) == {5}


def test_opensm_is_silent_to_a_wrong_sa_key_and_wants_one_for_p_keys(tmp_path):
    def ask(key, *command, status):
        (tmp_path / "conf").write_text(f"sa_key={key}\n")
        return simulator.ibscope("-z", tmp_path / "conf", *command, status=status)

    with Simulator(fat_tree(16, 8)) as simulator:
        assert "set sa_key" in ask(0, "sa", "PKeyTableRecord", status=3).stderr
        assert "check sa_key" in ask(7, "-t", 50, "sa", "NodeRecord", "LID=1", status=3).stderr
        assert "0xffff" in ask(1, "sa", "PKeyTableRecord", "LID=2", status=0).stdout
        assert "The SA gives SL 0" in ask(7, "route", "node0001", "node0009", status=0).stdout
