"""Attention over many sequences laid end to end, so that no other layer computes padding.

A token's key and value lie in a numbered slot, and a sequence is a list of slots. Sequences with a
common prefix list the same slots. The slots belong to a cache, or else are the batch's own rows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import AttentionInterface

from . import Refusal

IMPLEMENTATION = "unlost"
QUERIES_PER_SPAN = 256
# Gathering a key and its value costs as much as attending to them from so many rows.
GATHER_COST = 12
# A CPU compiles its products anew for each shape, and its softmax is slow on a part of a vector.
WIDTH_STEP = 32

# Takes a layer's new keys and values, and returns the tensors that slots index.
Store = Callable[[int, Tensor, Tensor], tuple[Tensor, Tensor]]


@dataclass
class Span:
    """Consecutive rows of a batch, which are the last `count` tokens of the sequence `slots`."""

    row: int
    count: int
    slots: Sequence[int]

    @property
    def width(self) -> int:
        return len(self.slots) + -len(self.slots) % WIDTH_STEP


@dataclass
class Batch:
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)

    def add(self, tokens: Sequence[int], slots: Sequence[int]) -> None:
        """Adds the last tokens of a sequence. A long run is split, so that early rows skip late keys."""
        start = len(slots) - len(tokens)
        for offset in range(0, len(tokens), QUERIES_PER_SPAN):
            count = min(QUERIES_PER_SPAN, len(tokens) - offset)
            self.spans.append(Span(len(self.tokens) + offset, count, slots[: start + offset + count]))
        self.tokens += tokens
        self.positions += range(start, len(slots))


class Heads(NamedTuple):
    queries: int
    keys: int


def _each_head(rows: NDArray[np.int64], heads: int, device: torch.device) -> Tensor:
    return torch.from_numpy((rows[:, None] * heads + np.arange(heads)[:, None]).ravel()).to(device)


class Group:
    """Spans of like size, padded to one rectangle and attended to in one call."""

    def __init__(self, spans: list[Span], heads: Heads, device: torch.device) -> None:
        self.size = len(spans)
        self.height = max(span.count for span in spans)
        self.width = max(span.width for span in spans)
        slots = np.empty((self.size, self.width), np.int64)
        for line, span in zip(slots, spans, strict=True):
            line[: len(span.slots)] = span.slots
            line[len(span.slots) :] = span.slots[0]  # An unwritten slot may hold a NaN, which no mask hides.
        starts, counts, lengths = np.array([(span.row, span.count, len(span.slots)) for span in spans]).T[
            ..., None
        ]
        steps = np.minimum(np.arange(self.height), counts - 1)
        # Query heads that share a key head are folded into the query axis, so keys are never repeated.
        # Both index a tensor's heads, so that one gather also puts the heads ahead of the tokens.
        self.keys = _each_head(slots, heads.keys, device)
        self.queries = _each_head(starts + steps, heads.queries, device)
        self._fold = heads.queries // heads.keys
        self._positions = torch.from_numpy(lengths - counts + steps).to(device)
        self._masks: dict[int | None, Tensor] = {}

    def gather(self, states: Tensor) -> Tensor:
        """Keys or values, as one matrix for each head of each span."""
        return states.index_select(0, self.keys).view(-1, self.width, states.shape[1])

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
    """What every layer needs to know about one batch."""

    def __init__(self, batch: Batch, device: torch.device, keys_per_group: int, store: Store | None) -> None:
        self.store = store
        self._rows = len(batch.tokens)
        self._device = device
        self._spans = list(_like_sized(batch.spans, keys_per_group))
        self._arrangements: dict[Heads, Arrangement] = {}

    def arranged(self, heads: Heads) -> Arrangement:
        if heads not in self._arrangements:
            groups = [Group(spans, heads, self._device) for spans in self._spans]
            order = np.empty((self._rows, heads.queries), np.int64)
            padded = 0
            for group, spans in zip(groups, self._spans, strict=True):
                for span in spans:
                    places = np.arange(span.count)[:, None] + np.arange(heads.queries) * group.height
                    order[span.row : span.row + span.count] = padded + places
                    padded += group.height * heads.queries
            queries = torch.cat([group.queries for group in groups])
            self._arrangements[heads] = Arrangement(
                groups, queries, torch.from_numpy(order.ravel()).to(self._device)
            )
        return self._arrangements[heads]


def _like_sized(spans: list[Span], keys_per_group: int) -> Iterator[list[Span]]:
    """A group ends when it is full, or when its padding would cost more than another call."""
    group: list[Span] = []
    height = width = needed = 0
    for span in sorted(spans, key=lambda span: (span.count.bit_length() // 2, len(span.slots))):
        own = (span.count + GATHER_COST) * span.width
        height, width, needed = max(height, span.count), max(width, span.width), needed + own
        keys = (len(group) + 1) * width
        if group and (keys > keys_per_group or keys * (height + GATHER_COST) - needed > 2 * keys_per_group):
            yield group
            group, height, width, needed = [], span.count, span.width, own
        group.append(span)
    yield group


def _by_products(
    group: Group, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, softcap: float | None
) -> Tensor:
    # The values are gathered once the keys are freed, into memory that the CPU still has in its cache.
    gathered = group.gather(keys)
    scores = torch.bmm(queries.view(len(gathered), -1, queries.shape[1]), gathered.mT)
    del gathered
    if softcap is not None:
        scores = torch.tanh(scores / softcap) * softcap
    chances = scores.view(group.size, -1, *mask.shape[2:]).add_(mask).softmax(-1).view_as(scores)
    return torch.bmm(chances, group.gather(values)).flatten(0, 1)


def _by_kernel(
    group: Group, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, scale: float
) -> Tensor:
    q = queries.view(group.size, -1, mask.shape[2], queries.shape[1])
    k, v = (group.gather(states).view(*q.shape[:2], group.width, -1) for states in (keys, values))
    return nn.functional.scaled_dot_product_attention(q, k, v, mask, scale=scale).flatten(0, 2)


def attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    layout: Layout,
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    if s_aux is not None:
        raise Refusal(
            "The engine cannot run models with attention sinks. Serve this one through Ollama or vLLM."
        )
    queries, keys, values = (states[0].transpose(0, 1) for states in (query, key, value))
    if layout.store:
        keys, values = layout.store(id(module), keys, values)
    heads = Heads(queries.shape[1], keys.shape[1])
    groups, to_groups, order = layout.arranged(heads)
    scale = scaling or keys.shape[2] ** -0.5
    queries, keys, values = (states.flatten(0, 1) for states in (queries, keys, values))
    # On a CPU, two bfloat16 products take half the time of the fused kernel. They round the scores,
    # which a bias on the keys can make too large for that.
    unbiased = getattr(getattr(module, "k_proj", None), "bias", True) is None
    by_products = softcap is not None or (query.is_cpu and query.dtype == torch.bfloat16 and unbiased)
    queries = queries.index_select(0, to_groups)
    if by_products:
        queries.mul_(scale)

    outputs = []
    for group, own in zip(groups, queries.split([len(group.queries) for group in groups]), strict=True):
        mask = group.mask(sliding_window, own.dtype)
        if by_products:
            outputs.append(_by_products(group, own, keys, values, mask, softcap))
        else:
            outputs.append(_by_kernel(group, own, keys, values, mask, scale))
    return torch.cat(outputs).index_select(0, order).unflatten(0, (1, -1, heads.queries)), None


AttentionInterface.register(IMPLEMENTATION, attend)
