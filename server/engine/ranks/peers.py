"""What passes between ranks, all of it through torch.distributed."""

import json
import os
import queue
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import torch
import torch.distributed as dist
from torch import Tensor

from ..rpc import Json, Send

HEARTBEAT_SECONDS = 5
# A killed rank closes its sockets. A machine that loses its power or its network only falls silent.
LONGEST_SILENCE = timedelta(minutes=2)

_ending = threading.Event()


def join() -> Any:
    """Waits for every rank, and returns the group that wires use."""
    if interface := _interface_towards(os.environ["MASTER_ADDR"]):
        os.environ.setdefault("GLOO_SOCKET_IFNAME", interface)
    dist.init_process_group("gloo")
    return dist.new_group(backend="gloo", timeout=LONGEST_SILENCE)


def _interface_towards(host: str) -> str | None:
    """Otherwise gloo listens where the machine's name points, which the others often cannot reach."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((host, 1))  # This only looks up the route, and sends nothing.
        for name, addresses in psutil.net_if_addrs().items():
            if any(each.address == probe.getsockname()[0] for each in addresses):
                return str(name)
    return None


class Wire:
    """Messages to and from one other rank, in order. The process ends when that rank does."""

    def __init__(self, group: Any, peer: int) -> None:
        self._group = group
        self._peer = peer
        self._outbox: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self._writer = self._start(self._write)

    def send(self, message: Json) -> None:
        self._outbox.put(message)

    def listen(self, deliver: Send) -> None:
        self._start(lambda: self._read(deliver))

    def close(self) -> None:
        """Tells the other rank that the work has ended, so that it does not report a loss."""
        _ending.set()
        self._outbox.put(None)
        self._writer.join(HEARTBEAT_SECONDS)

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except Exception as error:
                if not _ending.is_set():
                    print(f"RankError: rank {self._peer} was lost.\n{error!r}", file=sys.stderr, flush=True)
                    os._exit(1)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def _write(self) -> None:
        messages: list[Json | None] = []
        while None not in messages:
            messages = []
            with suppress(queue.Empty):
                messages.append(self._outbox.get(timeout=HEARTBEAT_SECONDS))
                while True:
                    messages.append(self._outbox.get_nowait())
            body = torch.frombuffer(bytearray(json.dumps(messages).encode()), dtype=torch.uint8)
            dist.send(torch.tensor([len(body)]), self._peer, self._group)
            dist.send(body, self._peer, self._group)

    def _read(self, deliver: Send) -> None:
        length = torch.tensor([0])
        while True:
            dist.recv(length, self._peer, self._group)
            body = bytearray(int(length))
            dist.recv(torch.frombuffer(body, dtype=torch.uint8), self._peer, self._group)
            for message in json.loads(body):
                if message is None:
                    os._exit(0)
                deliver(message)


@cache
def _nccl() -> Any:
    return dist.new_group(backend="nccl")


def sum_gradients(weights: Sequence[Tensor]) -> None:
    """A rank that had nothing to learn from has no gradient, and adds zeros."""
    gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    on_gpus = flat.is_cuda and dist.is_nccl_available()
    flat = flat if on_gpus else flat.cpu()
    dist.all_reduce(flat, group=_nccl() if on_gpus else None)
    sums = flat.to(weights[0].device).split([weight.numel() for weight in weights])
    for weight, total in zip(weights, sums, strict=True):
        weight.grad = total.view_as(weight)


@contextmanager
def copy_of(folder: str, names: list[str]) -> Iterator[str]:
    """These files of rank 0's folder, on every rank. Machines need not share a disk."""
    with TemporaryDirectory(prefix="unlost-", ignore_cleanup_errors=True) as copy:
        leads = dist.get_rank() == 0
        for name in names:
            content = bytearray(Path(folder, name).read_bytes() if leads else b"")
            length = torch.tensor([len(content)])
            dist.broadcast(length, 0)
            content = content if leads else bytearray(int(length))
            dist.broadcast(torch.frombuffer(content, dtype=torch.uint8), 0)
            if not leads:
                Path(copy, name).write_bytes(content)
        yield folder if leads else copy
