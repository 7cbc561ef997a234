"""The lines of NCCL and UCX, written from their format strings."""
from datetime import datetime, timezone


def stamp(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("[%Y-%m-%d %H:%M:%S] ")


def nccl_start(host, address, adapters="[0]mlx5_1:1/IB [1]mlx5_2:1/IB"):
    return (f"{host}:984:984 [0] NCCL INFO Bootstrap : Using eth0:{address}<0>\n"
            f"{host}:984:1257 [0] NCCL INFO NET/IB : Using {adapters} [RO]; "
            f"OOB eth0:{address}<0>\n")


def nccl_warning(host, words, at=None):
    return (f"{stamp(at) if at else ''}{host}:984:1257 [4] transport/net_ib.cc:1698 "
            f"NCCL WARN {words}\n")


def nccl_error(host, address, adapter="mlx5_1", status=12, at=None):
    return nccl_warning(host, f"NET/IB: Got completion from peer {address}<39936> with "
                        f"status={status} opcode=129 len=0 vendor err 129 (Recv) hca {adapter}", at)


def ucx_error(host, lid, adapter="mlx5_1", link="IB", syndrome=0x15, at=None, pid=4711):
    prefix = f"{f'[{at:.6f}] ' if at else ''}[{host}:{pid}:0:{pid}] ib_mlx5_log.c:177  "
    return (f"{prefix}Transport retry count exceeded on {adapter}:1/{link} "
            f"(synd {syndrome:#x} vend 0x81 hw_synd 0/0)\n"
            f"{prefix}DCI QP 0xd16 wqe[6168]: SEND s-e [rqpn 0x17de rlid {lid}] [va 0x7f len 8]\n")


def chatter(host, count):
    return "".join(f"{host}:984:1257 [4] NCCL INFO Channel {n % 32:02}/0 : {n}[4] -> 52[4] [send] "
                   "via NET/IBext_v8/3\n" for n in range(count))
