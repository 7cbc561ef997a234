"""A question about a few nodes costs the paths to them, and has the answer of a discovery."""
import json
import os
import re
import stat
import time

import pytest
from support.simulator import Simulator
from support.topology import Topology, fat_tree

FAR, FAR_LEAF, FAR_GUID = "node0250", "leaf050", 0x0002c90300100000 + 0x10 * 250
DISCOVER = ("--scope", "*")  # a scope is worked out over the whole fabric
HINTED = "a host's adapters are those of the latest discovery"


def ask(fabric, cache, *args, timeout_ms=6000, **options):
    """The finished process, with the number of MADs that it sent."""
    stats = fabric.folder / "stats"
    # With a long timeout, a busy machine does not pass for a silent SA.
    done = fabric.ibscope("-t", timeout_ms, *args, wire=True, **options,
                          env={"WIRE_STATS": stats, "XDG_CACHE_HOME": cache})
    done.sent = json.loads(stats.read_text())["sent"]
    return done


def steady(done):
    """Without what depends on the way that a MAD took, or on how many went before it."""
    text = re.sub(r"(?m)^.*LocalPort.*\n", "", done.stdout)
    return done.returncode, text, re.findall(r"ibscope: .*", done.stderr)


def agrees(fabric, cache, *args, **options):
    """Returns the answer, once a discovery has given the same. That leaves the cache alone."""
    done = ask(fabric, cache, *args, status=None, **options)
    assert steady(done) == steady(fabric.ibscope(*DISCOVER, *args, status=None))
    return done


def lid_of(fabric, guid):
    return re.search(r"Lid:\.+(\d+)", fabric.run("smpquery", "-G", "portinfo", guid).stdout)[1]


@pytest.fixture(scope="module")
def large():
    """Three tiers, so that a path crosses five switches. Its discovery takes 3,000 MADs."""
    with Simulator(fat_tree(250, 10)) as fabric:
        fabric.cache = fabric.folder / "hints"
        assert ask(fabric, fabric.cache, "nodes").sent > 2500
        yield fabric


@pytest.mark.parametrize("form", ["lid", "port guid", "node guid", "gid"])
def test_an_address_needs_no_cache(large, tmp_path, form):
    word = {"lid": lid_of(large, FAR_GUID + 1), "port guid": hex(FAR_GUID + 1),
            "node guid": hex(FAR_GUID), "gid": "fe80::2:c903:10:fa1"}[form]
    done = ask(large, tmp_path, "show", "nodedesc", word)
    assert f"{FAR} mlx5_0" in done.stdout and done.sent <= 60
    assert ask(large, tmp_path, "counters", word, 1).sent <= 60
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("line, most", [
    (f"show portinfo {FAR}", 60), (f"--json show portinfo {FAR_LEAF} 3", 60),
    (f"show nodeinfo {FAR_LEAF}", 60), (f"show pkeys {FAR}", 60),
    (f"show sl2vl {FAR_LEAF} 2", 60), (f"ports {FAR}", 60), (f"ports {FAR_LEAF}", 30 + 6 * 10),
    ("--csv ports spine050", 30 + 6 * 10), (f"route node0100 {FAR}", 200)])
def test_a_name_costs_a_path_and_gives_the_same_answer(large, line, most):
    # ibsim ignores the question about adaptive routing, so `route` waits for its timeout.
    done = agrees(large, large.cache, *line.split(), timeout_ms=2000)
    assert done.returncode == 0 and done.sent <= most


def test_a_route_whose_ways_cross_different_switches_shows_both_and_stays_cheap(large):
    for host in range(101, 111):
        done = ask(large, large.cache, "--json", "route", f"node{host:04}", "node0203",
                   "--interval", "0.05", timeout_ms=200, status=None)
        ways = [json.loads(done.stdout)[way]["hops"] for way in ("forward", "back")]
        if len({hop["from"]["name"] for hop in ways[0] + ways[1]}) == 10:
            break
    else:
        pytest.fail("no two ways share only their leaves")
    assert done.sent <= 200
    assert {(hop["vl"], hop["errors"], hop["wait_per_second"]) for hop in ways[0] + ways[1]} == {
        (0, 0, 0)}

    arrival = ways[0][2]["to"]
    large.console(f'PerformanceSet "{arrival["name"]}"[{arrival["port"]}] '
                  "PortCounters.SymbolErrorCounter=9")
    answer = large.json("route", f"node{host:04}", "node0203", "--interval", "0.05")
    assert answer["forward"]["hops"][2]["errors"] == 9

    large.console(f'PerformanceSet "{arrival["name"]}"[{arrival["port"]}] '
                  "PortCounters.SymbolErrorCounter=0",
                  *(f'PerformanceSet "{hop["from"]["name"].split()[0]}"[{hop["from"]["port"]}] '
                    "PortCounters.PortXmitWait=5" for hop in ways[0] + ways[1]))
    assert ask(large, large.cache, "route", f"node{host:04}", "node0203", "--interval", "0.05",
               timeout_ms=200, status=None).sent <= 200


@pytest.mark.parametrize("line", [
    f"show qos {FAR}", f"show qos {FAR_LEAF} 2", f"compare {FAR} with node0100",
    f"compare {FAR_LEAF} 1 with leaf020 7", "compare 0,1 2 with 0,1 7"])
def test_other_commands_of_targets_need_no_discovery(large, line):
    done = agrees(large, large.cache, "--json", *line.split())
    assert done.returncode in (0, 1) and done.sent <= 200


def test_counters_are_those_of_the_port(large):
    large.console(f'PerformanceSet "{FAR_LEAF}"[4] PortCounters.SymbolErrorCounter=77')
    done = ask(large, large.cache, "--json", "counters", FAR_LEAF, 4)
    [port] = json.loads(done.stdout)["ports"]
    assert port["counters"]["SymbolErrorCounter"] == 77 and done.sent <= 60


def test_a_forwarding_table_names_every_destination_by_the_sa(large):
    """ibsim cuts the SA's table short, so here each LID takes a question."""
    done = agrees(large, large.cache, "show", "lft", FAR_LEAF)
    assert "core025" in done.stdout and done.sent <= 100 + 375


def site(hosts, **switches):
    """`hosts` has (GUID's last digits, description) for the ports of the far switch in turn."""
    topology = Topology().host("admin", description="admin mlx5_0").switch("near")
    topology.switch("far", 30, **switches).cable("admin", 1, "near", 1).cable("near", 2, "far", 30)
    for port, (tail, description) in enumerate(hosts + FILLERS, 1):
        topology.host(f"h{tail:x}", description=description, guid=0x0002c90500000000 + tail)
        topology.cable(f"h{tail:x}", 1, "far", port)
    return topology


FILLERS = [(0x1000 + 2 * n, f"cpu{n} mlx5_0") for n in range(20)]
BEFORE = [(0xa0, "gpu1 mlx5_0"), (0xb0, "gpu2 mlx5_0"), (0xc0, "gpu3 mlx5_0"),
          (0xd0, "gpu4 mlx5_0"), (0xe0, "gpu5 mlx5_0"), (0xf0, "gpu6 mlx5_0"),
          (0x10, "old HCA-1"), (0x20, "gpu7 mlx5_0")]
AFTER = [(0xb0, "gpu2 mlx5_0"), (0xa0, "gpu1 mlx5_0"),  # they have changed places
         (0xc0, "gpu4 mlx5_0"), (0xd0, "gpu3 mlx5_0"),  # and these their names
         (0xe0, "gpu5 mlx5_0"), (0xf0, "gpu6 mlx5_0"), (0x10, "gpu5 mlx5_0"),
         (0x30, "gpu6 mlx5_1"), (0x40, "cpu1 HCA-1")]


def with_kept_lids(hosts):
    """An SM remembers each GUID's LID, and so does this across the simulators."""
    text = str(site(hosts))
    for lid, tail in enumerate(dict.fromkeys(tail for tail, _ in FILLERS + BEFORE + hosts), 4):
        text = re.sub(rf'(Ca\t1 "h{tail:x}".*\n.*?# lid) 0', rf"\1 {lid}", text)
    return text


@pytest.fixture(scope="module")
def old_hints(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    with Simulator(with_kept_lids(BEFORE)) as fabric:
        ask(fabric, cache, "nodes")
    [file] = (cache / "ibscope").iterdir()
    return file


@pytest.fixture
def cache(old_hints, tmp_path):
    (tmp_path / "ibscope").mkdir()
    (tmp_path / "ibscope" / old_hints.name).write_bytes(old_hints.read_bytes())
    return tmp_path


@pytest.fixture(scope="module")
def changed():
    with Simulator(with_kept_lids(AFTER)) as fabric:
        yield fabric


@pytest.fixture(scope="module")
def unmanaged():
    with Simulator(site(AFTER), sm=False) as fabric:
        yield fabric


@pytest.mark.parametrize("fabric", ["changed", "unmanaged"])
@pytest.mark.parametrize("word, status, said", [
    ("gpu1", 0, "0x0002c905000000a0"), ("gpu3", 0, "0x0002c905000000d0"),
    ("gpu4 mlx5_0", 0, "0x0002c905000000c0"), ("0x0002c905000000b0", 0, "gpu2 mlx5_0"),
    ("gpu5", 2, "matches 2 nodes"), ("gpu5 mlx5_0", 2, "matches 2 nodes"),
    ("gpu6", 2, "matches 2 nodes"), ("cpu1", 2, "matches 2 nodes"),
    ("gpu7", 2, "no node is called"), ("old", 2, "no node is called")])
def test_old_hints_give_no_wrong_node(request, cache, fabric, word, status, said):
    done = ask(request.getfixturevalue(fabric), cache, "show", "nodeinfo", word, status=status)
    assert said in done.stdout + done.stderr


def test_a_host_that_has_moved_is_found_without_a_discovery(changed, cache):
    done = agrees(changed, cache, "ports", "gpu1")
    assert re.search(r"far +2", done.stdout) and done.sent <= 30


@pytest.mark.parametrize("topology", [
    with_kept_lids(BEFORE + [(0x50, "gpu2 ibp24s0")]), site([(0x50, "gpu2 ibp24s0")] + BEFORE)],
    ids=["LIDs kept", "LIDs dealt anew"])
def test_a_new_adapter_of_an_unforeseen_name_is_found(cache, topology):
    with Simulator(topology) as fabric:
        assert "ibp24s0" in agrees(fabric, cache, "ports", "gpu2").stdout


def test_an_adapter_that_had_no_name_is_found(tmp_path):
    with Simulator(with_kept_lids(BEFORE + [(0x50, "MT4123 Mellanox Technologies")])) as fabric:
        ask(fabric, tmp_path, "nodes")
        assert agrees(fabric, tmp_path, "ports", "gpu2").sent <= 30
    with Simulator(with_kept_lids(BEFORE + [(0x50, "gpu2 ibp24s0")])) as fabric:
        assert "ibp24s0" in agrees(fabric, tmp_path, "ports", "gpu2").stdout


@pytest.mark.parametrize("newcomer", ["renamed", "with a reused LID"])
def test_an_adapter_that_only_a_discovery_finds_is_not_missed_silently_or_for_long(cache, newcomer):
    topology = with_kept_lids(BEFORE).replace("gpu7 mlx5_0", "gpu2 ibp24s0")
    if newcomer == "with a reused LID":
        topology = topology.replace("2c9050000002", "2c9050000005")
    [file] = (cache / "ibscope").iterdir()

    def ask_after(hours, *args):
        os.utime(file, (time.time() - hours * 3600,) * 2)
        return ask(fabric, cache, *args)

    with Simulator(topology) as fabric:
        for line in "ports gpu2", "counters gpu2", "show portinfo gpu2":
            done = ask_after(3, *line.split())
            assert f"{HINTED}, 3 h" in done.stderr and done.sent <= 60
        assert HINTED in json.loads(ask_after(3, "--json", "ports", "gpu2").stdout)["notes"][0]
        for word in "gpu2 mlx5_0", "0x0002c905000000b0":
            done = ask_after(25, "ports", word)
            assert HINTED not in done.stderr and done.sent <= 30
        # The second discovery finds nothing new, and must renew the hints all the same.
        for _ in range(2):
            done = ask_after(25, "ports", "gpu2")
            assert "ibp24s0" in done.stdout and HINTED not in done.stderr
        assert agrees(fabric, cache, "ports", "gpu2").sent <= 40


def test_where_new_adapters_cost_too_much_to_rule_out_the_answer_says_so(tmp_path):
    sparse = re.sub(r'(Ca\t1 "ha0".*\n.*?# lid) 0', r"\1 4000", str(site(BEFORE)))
    with Simulator(sparse) as fabric:
        ask(fabric, tmp_path, "nodes")
        done = ask(fabric, tmp_path, "ports", "gpu2")
        assert HINTED in done.stderr and done.sent <= 30
        assert agrees(fabric, tmp_path, "ports", "gpu2 mlx5_0").sent <= 30


def test_sharp_engines_are_not_taken_for_adapters_that_await_a_name(tmp_path):
    topology = site(BEFORE).switch("sharp", 40).cable("near", 3, "sharp", 40)
    for port in range(1, 33):
        topology.host(f"an{port}", description="Mellanox Technologies Aggregation Node")
        topology.cable(f"an{port}", 1, "sharp", port)
    with Simulator(topology) as fabric:
        ask(fabric, tmp_path, "nodes")
        assert agrees(fabric, tmp_path, "ports", "gpu2").sent <= 30


def test_a_shared_name_has_its_tail_with_or_without_hints(changed, cache, tmp_path):
    for folder in (cache, tmp_path / "none"):
        done = agrees(changed, folder, "show", "nodeinfo", "0x0002c905000000e0")
        assert "gpu5 mlx5_0 (0000e0)" in done.stdout and done.sent <= 30
    ask(changed, cache, "nodes")
    assert agrees(changed, cache, "show", "nodeinfo", "gpu5 mlx5_0 (000010)").sent <= 30
    done = agrees(changed, cache, "ports", "gpu6")
    assert "mlx5_1" in done.stdout and done.sent <= 40


def test_without_an_sm_a_guid_takes_its_old_route(unmanaged, cache):
    done = agrees(unmanaged, cache, "show", "nodeinfo", "0x0002c905000000f0")
    assert "gpu6 mlx5_0" in done.stdout and done.sent <= 30


def test_a_mapped_name_that_a_new_node_shares(changed, cache):
    (cache / "map").write_text('0x0002c905000000a0 "store"\n0x0002c905000000b0 "login"\n'
                               '0x0002c90500000030 "store"\n')
    assert agrees(changed, cache, "--node-name-map", cache / "map", "ports", "login").sent <= 30
    done = agrees(changed, cache, "--node-name-map", cache / "map", "show", "nodeinfo", "store")
    assert "matches 2 nodes" in done.stderr


@pytest.mark.parametrize("damage", [
    lambda old: b"", lambda old: old[:len(old) // 2], lambda old: old.replace(b"gpu1", b"gpu3"),
    lambda old: old + old, lambda old: bytes(len(old))])
def test_damaged_hints_are_replaced(changed, cache, damage):
    [file] = (cache / "ibscope").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    first, second = (ask(changed, cache, "show", "nodeinfo", "gpu3") for _ in range(2))
    assert "0x0002c905000000d0" in first.stdout and first.stdout == second.stdout
    assert first.sent > 100 and second.sent <= 30
    assert list(file.parent.iterdir()) == [file]


def test_the_cache_is_private_holds_no_key_and_need_not_be_writable(changed, tmp_path):
    ask(changed, tmp_path / "new", "-y", "0x1122334455667788", "nodes")
    [file] = (tmp_path / "new/ibscope").iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert b"\x11\x22\x33\x44" not in file.read_bytes() and b"\x88\x77\x66" not in file.read_bytes()
    assert "ibscope:" not in ask(changed, file, "show", "nodeinfo", "gpu3").stderr


def test_an_adapter_with_two_cables_and_an_sm_that_stops(tmp_path):
    topology = site([]).host("store", 2, description="store mlx4_0")
    topology.cable("store", 1, "far", 29).cable("store", 2, "near", 3)
    with Simulator(topology) as fabric:
        lid = lid_of(fabric, int(topology.guid("store"), 16) + 2)
        ask(fabric, tmp_path, "nodes")
        for word in ("store", lid, topology.guid("store")):
            done = agrees(fabric, tmp_path, "ports", word)
            assert "near" in done.stdout and "far" in done.stdout and done.sent <= 40
        for port in (1, 2):
            assert re.search(rf"LocalPort +{port}",
                             ask(fabric, tmp_path, "show", "portinfo", "store", port).stdout)
        fabric.kill_sm(gently=True)
        assert agrees(fabric, tmp_path, "show", "portinfo", lid, timeout_ms=800).sent <= 40
        done = ask(fabric, tmp_path, "counters", lid, 2, timeout_ms=800)
        assert "No subnet manager is running" in done.stderr and done.sent <= 40
