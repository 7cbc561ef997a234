"""libibumad and the kernel behind it, as umad_shim.c calls them.

Time is simulated: it passes only while the program waits. So a run is the same every time, and a
timeout or a minute of watching costs nothing.
"""
import errno
import functools
import heapq
import itertools
import json
import socket
import struct
import subprocess
import tempfile
from collections import defaultdict, deque
from dataclasses import dataclass, field
from pathlib import Path

from hardware import agents
from hardware.network import Port, follow
from support.program import IBSCOPE, PATIENCE_S, environment, run

CALL, RESULT = struct.Struct("=16sq8i256s"), struct.Struct("=q4i")
PORT_DESCRIPTION = struct.Struct("=Q4I4H16s")
SM_DISABLED = 0x400
MOST_CALLS = 400_000  # a program that needs more is going round in circles

_scratch = tempfile.TemporaryDirectory(prefix="ibscope-shim-")


@functools.cache
def shim():
    library = Path(_scratch.name) / "umad_shim.so"
    run("cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("umad_shim.c"),
        "-ldl")
    return library


@dataclass(eq=False)
class LocalPort:
    device: str
    port: Port
    link_layer: str = "InfiniBand"
    classes: tuple = (agents.SMP, agents.SA, agents.PMA)  # that may be registered
    capabilities: int = 0
    pkeys: tuple = (0xffff, 0, 0, 0)
    unreadable: bool = False  # in sysfs
    open_failure: tuple = ()  # the result, and errno
    queue: deque = field(default_factory=deque)


@dataclass(eq=False)
class Request:
    local: LocalPort
    mad: bytes
    lid: int
    sl: int
    qp: int
    qkey: int
    pkey: int
    sent_us: int
    tried_us: int = 0
    tries: int = 0
    ended_us: int | None = None
    arrival: Port | None = None

    def __post_init__(self):
        self.mgmt_class, self.method = self.mad[1], self.mad[3]
        self.tid, self.attribute, self.modifier = struct.unpack_from(">IH2xI", self.mad, 12)
        self.path = tuple(self.mad[129:129 + self.mad[7]])


def failure(number, result=None):
    return (-(result or number), number)


class Kernel:
    """Give it the local ports, or a Port of the network to be "mlx5_0"."""

    def __init__(self, *ports):
        self.ports = [port if isinstance(port, LocalPort) else LocalPort("mlx5_0", port)
                      for port in ports]
        self.cache = tempfile.mkdtemp(dir=_scratch.name)
        self.now_us = 0
        self.requests = []
        self.on_send = lambda request: None  # a true result loses it without any report
        self.interrupts = lambda: False  # whether a signal cuts this call short
        self.removed = False
        self.device_reads, self.pkey_reads = [], []  # when whole devices, and which entries
        self._agenda, self._order = [], itertools.count()
        self._outstanding, self._busy_until = {}, defaultdict(int)

    def at(self, seconds, action, *args):
        self._schedule(int(seconds * 1e6), action, *args)

    def inject(self, local, mad, after_us=0):
        """Delivers a MAD, whether or not anything waits for it."""
        self._schedule(self.now_us + after_us, local.queue.append, (0, mad))

    def sent(self, attribute, to=None):
        return [request for request in self.requests
                if (request.mgmt_class, request.attribute) == attribute
                and (not to or (request.arrival and request.arrival.node is to))]

    def ibscope(self, *args, status=0, program=IBSCOPE):
        ours, theirs = socket.socketpair()
        with ours, theirs, tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
            process = subprocess.Popen(
                [program, *map(str, args)], stdin=subprocess.DEVNULL, stdout=out, stderr=err,
                pass_fds=[theirs.fileno()],
                env=environment(LD_PRELOAD=str(shim()), STAND_IN_FD=str(theirs.fileno()),
                                IBSCOPE_ETC=_scratch.name, XDG_CACHE_HOME=self.cache))
            theirs.close()
            try:
                self._serve(ours)
                process.wait(PATIENCE_S)
            finally:
                process.kill()
                process.wait(PATIENCE_S)
            out.seek(0)
            err.seek(0)
            done = subprocess.CompletedProcess(args, process.returncode, out.read(), err.read())
        allowed = status if isinstance(status, tuple) else (status,)
        assert done.returncode in allowed, f"exit {done.returncode}: {done.stderr}{done.stdout}"
        return done

    def json(self, *args, **options):
        """The answer, with standard error under "stderr" and the exit status under "status"."""
        done = self.ibscope("--json", *args, **options)
        return {**json.loads(done.stdout), "stderr": done.stderr, "status": done.returncode}

    def _serve(self, connection):
        connection.settimeout(PATIENCE_S)
        self.now_us = 0
        for _ in range(MOST_CALLS):
            if not (message := connection.recv(CALL.size)):
                return
            name, now_us, *numbers, data = CALL.unpack(message)
            self._run_until(now_us)
            result = getattr(self, "_" + name.rstrip(b"\0").decode())(data, *numbers)
            value, error, status, payload = (*result, *(0, 0, b"")[len(result) - 1:])
            connection.sendall(RESULT.pack(self.now_us, value, error, status, len(payload))
                               + (payload if value >= 0 else b""))
        raise AssertionError(f"still running after {self.now_us / 1e6} simulated seconds")

    def _schedule(self, time_us, action, *args):
        heapq.heappush(self._agenda, (time_us, next(self._order), action, args))

    def _run_until(self, time_us, done=lambda: False):
        while not done():
            if not self._agenda or self._agenda[0][0] > time_us:
                self.now_us = max(self.now_us, time_us)
                return
            due_us, _, action, args = heapq.heappop(self._agenda)
            self.now_us = max(self.now_us, due_us)
            action(*args)

    def _try(self, request, timeout_us, retries):
        if request.ended_us is not None:
            return
        if request.tries > retries:
            self._end(request, errno.ETIMEDOUT, request.mad[:24])
            return
        request.tries += 1
        request.tried_us = self.now_us
        start = request.local.port
        at = (follow(start, request.path) if request.mgmt_class == agents.SMP
              else start.node.network.by_lid(start, request.lid))
        request.arrival = at
        if at and (reply := agents.answer(request, at)) is not None:
            due_us = max(self.now_us, self._busy_until[at.node]) + at.node.delay_us
            self._busy_until[at.node] = due_us
            self._schedule(due_us, self._end, request, 0, reply)
        self._schedule(self.now_us + timeout_us, self._try, request, timeout_us, retries)

    def _end(self, request, status, mad):
        if request.ended_us is None:
            request.ended_us = self.now_us
            del self._outstanding[request.tid]
            request.local.queue.append((status, mad))

    # The calls. Each returns the value, and then perhaps errno, umad_status() and bytes.

    def _sleep(self, _, duration_us, *__):
        self._run_until(self.now_us + duration_us)
        return (0,)

    def _devices(self, *_):
        names = dict.fromkeys(local.device for local in self.ports)
        return len(names), 0, 0, b"".join(name.encode().ljust(20, b"\0") for name in names)

    def _on_device(self, name):
        return [local for local in self.ports if local.device.encode() == name.rstrip(b"\0")]

    def _describe(self, name, *_):
        self.device_reads.append(self.now_us)
        ports = self._on_device(name)
        if any(local.unreadable for local in ports):
            return failure(errno.EIO)
        return len(ports), 0, 0, b"".join(PORT_DESCRIPTION.pack(
            local.port.guid, local.port.number,
            1 if not local.port.is_up else 4 if local.port.node.network.has_sm else 2,
            5 if local.port.is_up else 2, local.capabilities, *local.pkeys,
            local.link_layer.encode()) for local in ports)

    def _sysfs(self, path, *_):
        device, _, number, folder, index = path.rstrip(b"\0").split(b"/")[4:]
        local, = (local for local in self._on_device(device) if local.port.number == int(number))
        assert folder == b"pkeys"
        self.pkey_reads.append(int(index))
        return 0, 0, 0, b"0x%04x\n" % local.pkeys[int(index)]

    def _open(self, name, number, *_):
        local, = (local for local in self._on_device(name) if local.port.number == number)
        return local.open_failure or (self.ports.index(local),)

    def _close(self, *_):
        return (0,)

    def _register(self, _, fd, mgmt_class, version, rmpp, has_methods, *__):
        assert not has_methods, "it offers to serve requests"
        assert (version, rmpp) == ((2, 1) if mgmt_class == agents.SA else (1, 0))
        if mgmt_class not in self.ports[fd].classes:
            return failure(errno.EPROTONOSUPPORT, errno.EPERM)
        return (mgmt_class,)

    def _send(self, mad, fd, agent, timeout_ms, retries, lid_and_sl, qp, qkey, pkey_index):
        local = self.ports[fd]
        if self.removed or self.interrupts():
            return failure(errno.EIO if self.removed else errno.EINTR, errno.EIO)
        request = Request(local, agents.put(mad, (64, 32, 0x5eed0000 + agent)), lid_and_sl & 0xffff,
                          lid_and_sl >> 16, qp, qkey & 0xffffffff, local.pkeys[pkey_index],
                          self.now_us)
        self._check(request, agent, timeout_ms)
        self.requests.append(request)
        if not self.on_send(request):
            self._outstanding[request.tid] = request
            self._try(request, timeout_ms * 1000, retries)
        return (0,)

    def _check(self, request, agent, timeout_ms):
        """What must hold for every MAD of every test."""
        assert request.method == 0x01 or (request.mgmt_class, request.method) == (agents.SA, 0x12)
        assert agent == request.mgmt_class and agent in request.local.classes
        assert timeout_ms > 0 and request.tid not in self._outstanding
        if request.mgmt_class == agents.SMP:
            assert (request.lid, request.qp, request.mad[32:36]) == (0xffff, 0, b"\xff" * 4)
            assert request.mad[6] == 0 and request.mad[7] <= 63
            assert request.path[:1] in ((), (request.local.port.number,)) or \
                request.local.port.number == 0
        else:
            assert 0 < request.lid < 0xc000 and request.qp

    def _poll(self, _, fd, timeout_ms, *__):
        assert timeout_ms >= 0, "it would wait for ever"
        if self.interrupts():
            return failure(errno.EINTR, errno.EIO)
        queue = self.ports[fd].queue
        self._run_until(self.now_us + timeout_ms * 1000, lambda: queue or self.removed)
        return (0,) if queue or self.removed else (-errno.ETIMEDOUT,)

    def _receive(self, _, fd, room, timeout_ms, *__):
        queue = self.ports[fd].queue
        assert room >= 256 and not timeout_ms
        if self.removed or self.interrupts():
            return failure(errno.EIO if self.removed else errno.EINTR, errno.EIO)
        if not queue:
            return failure(errno.EAGAIN)
        if len(queue[0][1]) > room:
            return *failure(errno.ENOSPC), *queue[0]
        return 0, 0, *queue.popleft()


def cables_in(links):
    """The answer of `links`, in the form of Network.cables()."""
    return {frozenset((link[end]["name"], link[end]["port"]) for end in "ab")
            for link in links["links"]}
