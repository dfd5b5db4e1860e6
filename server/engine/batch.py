"""Many sequences laid end to end, so that no layer but attention computes padding.

A token's key and value lie in a numbered slot, and a sequence is a list of slots. Sequences with a
common prefix list the same slots. The slots belong to a cache, or else are the batch's own rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from torch import Tensor

QUERIES_PER_SPAN = 256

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
