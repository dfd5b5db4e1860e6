"""Decides which spans attend in one call. It knows what that costs, and no tensors."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from .batch import Span

# Gathering a key and its value costs as much as attending to them from so many rows.
GATHER_COST = 12
# A CPU compiles its products anew for each shape, and its softmax is slow on a part of a vector.
WIDTH_STEP = 32
# Reading a prefix once for several spans takes more calls, and copies their scores.
SHORTEST_SHARED = 256
MOST_ROWS_TO_SHARE = 8
# So many scores take the room of one key and its value.
SCORES_PER_KEY = 16


class Rectangle(NamedTuple):
    """Spans that are padded to one size. Their first `shared` keys are the same, and are read once."""

    spans: list[Span]
    shared: int

    @property
    def height(self) -> int:
        return max(span.count for span in self.spans)

    @property
    def width(self) -> int:
        return max(map(_width, self.spans))


def rectangles(spans: list[Span], keys_per_group: int, may_share: bool) -> Iterator[Rectangle]:
    alone = [span for span in spans if not may_share or span.count > MOST_ROWS_TO_SHARE]
    for family in _families([span for span in spans if may_share and span.count <= MOST_ROWS_TO_SHARE]):
        shared = _common(family[0], family[-1]) if len(family) > 1 else 0
        for alike in _like_sized(family, shared, keys_per_group):
            if len(alike) > 1:
                yield Rectangle(alike, shared)
            else:
                alone += alike
    yield from (Rectangle(alike, 0) for alike in _like_sized(alone, 0, keys_per_group))


def _width(span: Span) -> int:
    return len(span.slots) + -len(span.slots) % WIDTH_STEP


def _common(one: Span, other: Span) -> int:
    """Slots form a tree, so sequences that have parted never meet again. Each keeps a key of its own."""
    places = range(min(len(one.slots), len(other.slots)) - 1)
    length = bisect_left(places, True, key=lambda place: one.slots[place] != other.slots[place])
    return length - length % WIDTH_STEP


def _families(spans: list[Span]) -> Iterator[list[Span]]:
    """A span joins those before it if they have half of its keys."""
    family: list[Span] = []
    for span in sorted(spans, key=lambda span: list(span.slots)):
        if family and _common(family[0], span) < max(SHORTEST_SHARED, len(span.slots) // 2):
            yield family
            family = []
        family.append(span)
    yield family


def _like_sized(spans: list[Span], shared: int, keys_per_group: int) -> Iterator[list[Span]]:
    """A group ends when it is full, or when its padding would cost more than another call."""

    def cost(height: int, width: int) -> int:
        return height * width + GATHER_COST * (width - shared)

    call = 2 * keys_per_group + GATHER_COST * shared
    group: list[Span] = []
    height = width = needed = 0
    for span in sorted(spans, key=lambda span: (span.count.bit_length() // 2, len(span.slots))):
        own = cost(span.count, _width(span))
        height, width, needed = max(height, span.count), max(width, _width(span)), needed + own
        size = len(group) + 1
        keys = size * max(width - shared, height * shared // SCORES_PER_KEY)
        if group and (keys > keys_per_group or size * cost(height, width) - needed > call):
            yield group
            group, height, width, needed = [], span.count, _width(span), own
        group.append(span)
    if group:
        yield group
