"""One rank's engine, and how it is wired to the others."""

from functools import partial
from typing import Any

import torch.distributed as dist

from .. import Refusal
from ..lora import STATE_FILE
from ..rpc import Channel, Json, Pipes
from ..scoring import Exchange
from ..service import Service
from . import peers
from .router import Router

CHECKPOINT_FILES = ["adapter_config.json", "adapter_model.safetensors", STATE_FILE]


class Rank(Service):
    """Adds the methods through which the router shares the caller's."""

    def __init__(self, channel: Channel, own_model: list[str]) -> None:
        super().__init__(channel)
        self._own_model = own_model

    def load_own(self, folder: str, identity: str, **params: Any) -> Json:
        folder, own_identity = self._own_model or (folder, identity)
        if own_identity != identity:
            raise Refusal(f"It has {own_identity}, and the job has {identity}. Give every machine the same.")
        return self.load(folder, **params)

    def distil_share(self, kept: list[tuple[int, Exchange]], **params: Any) -> object:
        self._kept.update(kept)
        return self.training.distil(**params)

    def step_together(self, **params: Any) -> bool:
        peers.sum_gradients(self.training.lora.student)
        return self.training.step(**params)

    def restore_together(self, folder: str) -> None:
        with peers.copy_of(folder, CHECKPOINT_FILES) as copy:
            self.training.restore(copy)

    def _keep(self, handle: int, exchange: Exchange) -> None:
        super()._keep(handle, exchange)
        self._channel.notify("kept", {"handle": handle, "exchange": exchange})


def serve(pipes: Pipes, own_model: list[str]) -> None:
    group = peers.join()
    channel = _lead(pipes, group) if dist.get_rank() == 0 else _follow(group)
    Rank(channel, own_model).run()


def _lead(pipes: Pipes, group: Any) -> Channel:
    wires = [peers.Wire(group, peer) for peer in range(1, dist.get_world_size())]
    channel = Channel(lambda message: router.hear(0, message))
    router: Router = Router([channel.inbox.put, *(wire.send for wire in wires)], pipes.send)
    for peer, wire in enumerate(wires, 1):
        wire.listen(partial(router.hear, peer))

    def close_wires() -> None:
        for wire in wires:
            wire.close()

    pipes.listen(router.ask, close_wires)
    return channel


def _follow(group: Any) -> Channel:
    wire = peers.Wire(group, 0)
    channel = Channel(wire.send)
    wire.listen(channel.inbox.put)
    return channel
