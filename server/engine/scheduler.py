"""Continuous batching: each step feeds every running sequence, and new ones join as room appears."""

from array import array
from collections import defaultdict, deque
from random import Random

import torch

from .attention import Batch
from .cache import ROOT, PrefixCache
from .model import Model
from .sampling import Sampling, sample

# Slots kept free for each running sequence, so that few of them have to give way later.
HEADROOM = 32


class Generation:
    def __init__(self, prompt: list[int], limit: int, sampling: Sampling, seed: int) -> None:
        self.tokens = list(prompt)
        self.prompt_length = len(prompt)
        self.limit = limit
        self.sampling = sampling
        self.random = Random(seed)
        self.slots = array("q")
        self.ended = False

    @property
    def reply(self) -> list[int]:
        return self.tokens[self.prompt_length :]

    @property
    def done(self) -> bool:
        return self.ended or len(self.tokens) - self.prompt_length >= self.limit

    @property
    def unread(self) -> int:
        return len(self.tokens) - len(self.slots)

    def next_edge(self) -> tuple[int, int]:
        return self.slots[-1] if self.slots else ROOT, self.tokens[len(self.slots)]


class Scheduler:
    def __init__(self, model: Model, cache: PrefixCache, end_ids: frozenset[int]) -> None:
        self._model = model
        self._cache = cache
        self._end_ids = end_ids
        self._prefill_budget = 512 if model.device.type == "cpu" else 8192
        self._waiting: deque[Generation] = deque()
        self._running: list[Generation] = []

    def add(self, generation: Generation) -> None:
        self._waiting.append(generation)

    def remove(self, generation: Generation) -> None:
        (self._running if generation in self._running else self._waiting).remove(generation)
        self._cache.release(generation.slots)
        del generation.slots[:]

    def reset(self) -> None:
        """Forgets every sequence and frees every key, after a fault or around a change of weights."""
        self._waiting.clear()
        self._running.clear()
        self._cache.clear()

    @torch.inference_mode()
    def step(self) -> list[Generation]:
        """Returns the sequences that gained a token."""
        self._make_room()
        step = Step(self._cache, self._prefill_budget)
        for generation in self._running:
            step.feed(generation)
        while self._waiting and step.budget > 0 and self._admit(self._waiting[0]):
            self._running.append(self._waiting.popleft())
            step.feed(self._running[-1])

        store = self._cache.store_at(torch.tensor(list(step.rows), device=self._model.device))
        hidden = self._model.hidden(step.batch, store)
        ready: dict[Sampling, list[Generation]] = defaultdict(list)
        for generation in self._running:
            if not generation.unread:
                ready[generation.sampling].append(generation)
        for sampling, alike in ready.items():
            logits = self._model.logits(hidden[[step.rows[generation.slots[-1]] for generation in alike]])
            tokens = sample(logits, sampling, [generation.random.random() for generation in alike])
            for generation, token in zip(alike, tokens, strict=True):
                generation.tokens.append(token)
                generation.ended = token in self._end_ids
                if generation.done:
                    self.remove(generation)
        return [generation for alike in ready.values() for generation in alike]

    def _owed(self) -> int:
        return sum(generation.unread for generation in self._running)

    def _make_room(self) -> None:
        """The newest sequences give way, keeping their tokens, and are read again when room returns."""
        while self._owed() > self._cache.available:
            newest = self._running[-1]
            self.remove(newest)
            self._waiting.appendleft(newest)

    def _admit(self, generation: Generation) -> bool:
        hold_cached(self._cache, generation)
        if self._cache.available >= generation.unread + self._owed() + HEADROOM * len(self._running):
            return True
        self._cache.release(generation.slots)
        del generation.slots[:]
        return False


def hold_cached(cache: PrefixCache, generation: Generation) -> None:
    """Skips what the cache knows, short of the last token, whose output is needed."""
    while generation.unread > 1 and (slot := cache.find(*generation.next_edge())) is not None:
        cache.hold(slot)
        generation.slots.append(slot)


class Step:
    """The batch of one forward pass. A token that several sequences share is computed once."""

    def __init__(self, cache: PrefixCache, prefill_budget: int) -> None:
        self._cache = cache
        self.budget = prefill_budget
        self.batch = Batch()
        self.rows: dict[int, int] = {}  # The row that computes each slot.

    def feed(self, generation: Generation) -> None:
        hold_cached(self._cache, generation)
        start = len(generation.slots)
        count = min(generation.unread, max(self.budget, 1))
        for _ in range(count):
            edge = generation.next_edge()
            slot = self._cache.find(*edge)
            if slot is None:
                slot = self._cache.allocate(*edge)
            else:
                self._cache.hold(slot)
            generation.slots.append(slot)
            if slot in self.rows:
                return
            self.rows[slot] = len(self.rows)
        self.batch.add(generation.tokens[start : start + count], generation.slots)
        self.budget -= count - 1
