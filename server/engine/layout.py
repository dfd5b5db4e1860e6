"""The indexes and masks of one batch's attention, made once for all its layers."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .batch import Batch, Store
from .grouping import Rectangle, rectangles


class Heads(NamedTuple):
    queries: int
    keys: int


def _each_head(rows: NDArray[np.int64], heads: int, device: torch.device) -> Tensor:
    """Indexes a tensor's heads, so that one gather also puts the heads ahead of the tokens."""
    return torch.from_numpy((rows[:, None] * heads + np.arange(heads)[:, None]).ravel()).to(device)


class Group:
    """A rectangle of spans. Query heads that share a key head are folded into the query axis."""

    def __init__(self, rectangle: Rectangle, heads: Heads, device: torch.device) -> None:
        spans, self.shared = rectangle
        self.size, self.height, self.width = len(spans), rectangle.height, rectangle.width
        slots = np.empty((self.size, self.width), np.int64)
        for line, span in zip(slots, spans, strict=True):
            line[: len(span.slots)] = span.slots
            line[len(span.slots) :] = span.slots[0]  # An unwritten slot may hold a NaN, which no mask hides.
        starts, counts, lengths = np.array([(span.row, span.count, len(span.slots)) for span in spans]).T[
            ..., None
        ]
        steps = np.minimum(np.arange(self.height), counts - 1)
        self.queries = _each_head(starts + steps, heads.queries, device)
        self._own_keys = _each_head(slots[:, self.shared :], heads.keys, device)
        self._shared_keys = _each_head(slots[:1, : self.shared], heads.keys, device)
        self._fold = heads.queries // heads.keys
        self._positions = torch.from_numpy(lengths - counts + steps).to(device)
        self._masks: dict[int | None, Tensor] = {}

    def own(self, states: Tensor) -> Tensor:
        """Keys or values, as a matrix for each head of each span."""
        return states.index_select(0, self._own_keys).view(-1, self.width - self.shared, states.shape[1])

    def common(self, states: Tensor) -> Tensor:
        """Those of the shared prefix, as a matrix for each head."""
        return states.index_select(0, self._shared_keys).view(-1, self.shared, states.shape[1])

    def mask(self, window: int | None, dtype: torch.dtype) -> Tensor:
        if window not in self._masks:
            positions = self._positions.repeat(1, self._fold)[:, None, :, None]
            distance = positions - torch.arange(self.width).to(positions)
            hidden = distance < 0 if window is None else (distance < 0) | (distance >= window)
            self._masks[window] = torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, -torch.inf)
        return self._masks[window]


class Arrangement(NamedTuple):
    groups: list[Group]
    # The indexes that take the queries to their groups, and the outputs back to the batch's order.
    queries: Tensor
    order: Tensor


class Layout:
    def __init__(self, batch: Batch, device: torch.device, keys_per_group: int, store: Store | None) -> None:
        self.store = store
        self._batch = batch
        self._device = device
        self._keys_per_group = keys_per_group
        self._arrangements: dict[tuple[Heads, bool], Arrangement] = {}

    def arranged(self, heads: Heads, may_share: bool) -> Arrangement:
        if (heads, may_share) not in self._arrangements:
            self._arrangements[heads, may_share] = self._arrange(heads, may_share)
        return self._arrangements[heads, may_share]

    def _arrange(self, heads: Heads, may_share: bool) -> Arrangement:
        groups = []
        order = np.empty((len(self._batch.tokens), heads.queries), np.int64)
        padded = 0
        for rectangle in rectangles(self._batch.spans, self._keys_per_group, may_share):
            groups.append(group := Group(rectangle, heads, self._device))
            for span in rectangle.spans:
                places = np.arange(span.count)[:, None] + np.arange(heads.queries) * group.height
                order[span.row : span.row + span.count] = padded + places
                padded += group.height * heads.queries
        queries = torch.cat([group.queries for group in groups])
        return Arrangement(groups, queries, torch.from_numpy(order.ravel()).to(self._device))
