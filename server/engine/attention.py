"""Attention over many sequences laid end to end, so that no other layer computes padding.

A token's key and value lie in a numbered slot, and a sequence is a list of slots. Sequences with a
common prefix list the same slots. The slots belong to a cache, or else are the batch's own rows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from . import Refusal

IMPLEMENTATION = "unlost"
QUERIES_PER_SPAN = 256
# Padding spans shorter than this to one height costs less than another call.
SHORT_SPAN = 10
# Under this many queries, a CPU's bfloat16 attention is up to four times slower than converting.
FEW_QUERIES = 3

# Takes a layer's new keys and values, and returns the tensors that slots index.
Store = Callable[[int, Tensor, Tensor], tuple[Tensor, Tensor]]


@dataclass
class Span:
    """Consecutive rows of a batch, which are the last `count` tokens of the sequence `slots`."""

    row: int
    count: int
    slots: Sequence[int]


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


class Group:
    """Spans of like size, padded to one rectangle and attended to in one call."""

    def __init__(self, spans: list[Span], device: torch.device) -> None:
        self.size = len(spans)
        self.height = max(span.count for span in spans)
        self.width = max(len(span.slots) for span in spans)
        slots = np.empty((self.size, self.width), np.int64)
        for line, span in zip(slots, spans, strict=True):
            line[: len(span.slots)] = span.slots
            line[len(span.slots) :] = span.slots[0]  # An unwritten slot may hold a NaN, which no mask hides.
        starts, counts, lengths = np.array([(span.row, span.count, len(span.slots)) for span in spans]).T[
            ..., None
        ]
        steps = np.minimum(np.arange(self.height), counts - 1)
        self.slots = torch.from_numpy(slots.ravel()).to(device)
        self.rows = torch.from_numpy((starts + steps).ravel()).to(device)
        self._positions = torch.from_numpy(lengths - counts + steps).to(device)
        self._masks: dict[tuple[int | None, int], Tensor] = {}

    def mask(self, window: int | None, fold: int, dtype: torch.dtype) -> Tensor:
        if (window, fold) not in self._masks:
            distance = self._positions.repeat(1, fold)[:, None, :, None] - torch.arange(self.width).to(
                self.rows
            )
            hidden = distance < 0 if window is None else (distance < 0) | (distance >= window)
            self._masks[window, fold] = torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, -torch.inf)
        return self._masks[window, fold]


class Layout:
    """What every layer needs to know about one batch."""

    def __init__(self, batch: Batch, device: torch.device, keys_per_group: int, store: Store | None) -> None:
        self.store = store
        self.groups: list[Group] = []
        order = np.empty(len(batch.tokens), np.int64)
        padded = 0
        for spans in _like_sized(batch.spans, keys_per_group):
            self.groups.append(Group(spans, device))
            for span in spans:
                order[span.row : span.row + span.count] = range(padded, padded + span.count)
                padded += self.groups[-1].height
        self.order = torch.from_numpy(order).to(device)


def _like_sized(spans: list[Span], keys_per_group: int) -> Iterator[list[Span]]:
    def size_class(span: Span) -> int:
        return (span.count // SHORT_SPAN).bit_length()

    group: list[Span] = []
    for span in sorted(spans, key=lambda span: (size_class(span), len(span.slots))):
        is_full = (len(group) + 1) * len(span.slots) > keys_per_group
        if group and (is_full or size_class(span) != size_class(group[0])):
            yield group
            group = []
        group.append(span)
    yield group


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
    key_heads, depth = keys.shape[1:]
    fold = queries.shape[1] // key_heads
    scale = scaling or depth**-0.5

    outputs = []
    for group in layout.groups:
        # Query heads that share a key head are folded into the query axis, so keys are never repeated.
        q = queries.index_select(0, group.rows).view(group.size, group.height, key_heads, fold, depth)
        q = q.permute(0, 2, 3, 1, 4).flatten(2, 3)
        k = keys.index_select(0, group.slots).view(group.size, group.width, key_heads, -1).transpose(1, 2)
        v = values.index_select(0, group.slots).view(group.size, group.width, key_heads, -1).transpose(1, 2)
        if q.is_cpu and q.dtype == torch.bfloat16 and q.shape[2] < FEW_QUERIES:
            q, k, v = q.float(), k.float(), v.float()
        mask = group.mask(sliding_window, fold, q.dtype)
        if softcap is None:
            mixed = nn.functional.scaled_dot_product_attention(q, k, v, mask, scale=scale)
        else:
            scores = torch.tanh(q @ k.transpose(2, 3) * scale / softcap) * softcap
            mixed = (scores + mask).softmax(-1, dtype=torch.float32).to(v.dtype) @ v
        mixed = mixed.to(query.dtype).unflatten(2, (fold, group.height)).permute(0, 3, 1, 2, 4)
        outputs.append(mixed.reshape(group.size * group.height, key_heads * fold, -1))
    return torch.cat(outputs).index_select(0, layout.order)[None], None


AttentionInterface.register(IMPLEMENTATION, attend)
