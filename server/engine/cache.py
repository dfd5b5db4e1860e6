"""Keys and values in a fixed number of slots, arranged as a tree of token prefixes.

The tree is what keeps a conversation's earlier turns, and what shares a prompt between samples.
"""

from collections import OrderedDict
from collections.abc import Reversible

import torch
from torch import Tensor

from .batch import Store

ROOT = -1


class PrefixCache:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.clear()

    def clear(self) -> None:
        self._buffers: dict[int, tuple[Tensor, Tensor]] = {}
        self._children: dict[tuple[int, int], int] = {}
        self._edges: list[tuple[int, int]] = []
        self._holders: list[int] = []
        self._idle: OrderedDict[int, None] = OrderedDict()

    @property
    def available(self) -> int:
        return self.capacity - len(self._edges) + len(self._idle)

    def knows(self, parent: int, token: int) -> bool:
        return (parent, token) in self._children

    def take(self, parent: int, token: int) -> int:
        """Holds the token's slot. When the cache is full, a new token gets the longest idle one."""
        if (slot := self._children.get((parent, token))) is not None:
            self._holders[slot] += 1
            self._idle.pop(slot, None)
        elif len(self._edges) < self.capacity:
            slot = len(self._edges)
            self._edges.append((parent, token))
            self._holders.append(1)
        else:
            slot, _ = self._idle.popitem(last=False)
            del self._children[self._edges[slot]]
            self._edges[slot] = (parent, token)
            self._holders[slot] = 1
        self._children[parent, token] = slot
        return slot

    def release(self, slots: Reversible[int]) -> None:
        # Leaves go idle first, so that no slot is reused while its children remain.
        for slot in reversed(slots):
            self._holders[slot] -= 1
            if not self._holders[slot]:
                self._idle[slot] = None

    def store_at(self, slots: Tensor) -> Store:
        def store(layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
            if layer not in self._buffers:
                self._buffers[layer] = (self._buffer_for(keys), self._buffer_for(values))
            all_keys, all_values = self._buffers[layer]
            return all_keys.index_copy_(0, slots, keys), all_values.index_copy_(0, slots, values)

        return store

    def _buffer_for(self, states: Tensor) -> Tensor:
        return torch.empty(self.capacity, *states.shape[1:], dtype=states.dtype, device=states.device)
