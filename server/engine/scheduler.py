"""Continuous batching: each step feeds every running sequence, and new ones join as room appears."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor

from .attention import Batch
from .cache import PrefixCache
from .generation import Generation
from .model import Model
from .sampling import Sampling, sample
from .scoring import chunks

# Slots kept free for each running sequence, so that few of them have to give way later.
HEADROOM = 32
# A small batch waits for the weights and gets more rows for nothing; a large one pays for each wrong guess.
FREE_ROWS = 64
FEWEST_GUESSES = 3


@dataclass
class Due:
    """A sequence that has been read to its end. It has a row for its last token and one for each guess."""

    generation: Generation
    guesses: list[int]
    rows: list[int]


class Step:
    """The batch of one forward pass. Tokens that several sequences share are computed once."""

    def __init__(self, cache: PrefixCache, prefill_budget: int, spare_slots: int, guesses: int) -> None:
        self._cache = cache
        self._spare_slots = spare_slots
        self._guesses = guesses
        self._row_of: dict[int, int] = {}
        self.budget = prefill_budget
        self.batch = Batch()
        self.slots: list[int] = []
        self.due: dict[Sampling, list[Due]] = defaultdict(list)

    def feed(self, generation: Generation) -> None:
        hold_cached(self._cache, generation)
        start = len(generation.slots)
        tokens = generation.tokens[start : start + max(self.budget, 1)]
        is_due = len(tokens) == generation.unread
        guesses = generation.guesses(min(self._guesses, self._spare_slots)) if generation.unread == 1 else []
        self._spare_slots -= len(guesses)
        for token in tokens + guesses:
            generation.slots.append(self._cache.take(generation.last_slot, token))
        slots = generation.slots[start:]
        if not all(slot in self._row_of for slot in slots):
            self._row_of.update((slot, row) for row, slot in enumerate(slots, len(self.slots)))
            self.slots += slots
            self.batch.add(tokens + guesses, generation.slots)
            self.budget -= len(tokens) - 1
        if is_due:
            rows = [self._row_of[slot] for slot in slots[len(tokens) - 1 :]]
            self.due[generation.sampling].append(Due(generation, guesses, rows))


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
        self._release(generation)

    def reset(self) -> None:
        """Forgets every sequence and frees every key, after a fault or around a change of weights."""
        self._waiting.clear()
        self._running.clear()
        self._cache.clear()

    @torch.inference_mode()
    def step(self) -> list[Generation]:
        """Returns the sequences that gained tokens."""
        self._make_room()
        guesses = max(FEWEST_GUESSES, FREE_ROWS // max(len(self._running), 1))
        step = Step(self._cache, self._prefill_budget, self._cache.available - self._owed(), guesses)
        for generation in self._running:
            step.feed(generation)
        while self._waiting and step.budget > 0 and self._admit(self._waiting[0]):
            self._running.append(self._waiting.popleft())
            step.feed(self._running[-1])

        store = self._cache.store_at(torch.tensor(step.slots, device=self._model.device))
        hidden = self._model.hidden(step.batch, store)
        for sampling, alike in step.due.items():
            self._write(alike, hidden, sampling)
        return [due.generation for alike in step.due.values() for due in alike]

    def _write(self, alike: list[Due], hidden: Tensor, sampling: Sampling) -> None:
        states = hidden[[row for due in alike for row in due.rows]]
        uniforms = [uniform for due in alike for uniform in due.generation.uniforms(len(due.rows))]
        forbidden = [mask for due in alike for mask in due.generation.forbidden(due.guesses)]
        sampled = (
            token
            for rows in chunks(self._model, len(states))
            for token in sample(self._model.logits(states[rows]), sampling, uniforms[rows], forbidden[rows])
        )
        for due in alike:
            generation = due.generation
            generation.accept(list(islice(sampled, len(due.rows))), due.guesses, self._end_ids)
            self._release(generation, keep=len(generation.tokens) - 1)
            if generation.done:
                self.remove(generation)

    def _release(self, generation: Generation, keep: int = 0) -> None:
        self._cache.release(generation.slots[keep:])
        del generation.slots[keep:]

    def _owed(self) -> int:
        return sum(max(generation.unread, 0) for generation in self._running)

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
        self._release(generation)
        return False


def hold_cached(cache: PrefixCache, generation: Generation) -> None:
    """Skips what the cache knows, short of the last token, whose output is needed."""
    for token in generation.tokens[len(generation.slots) : -1]:
        if not cache.knows(generation.last_slot, token):
            return
        generation.slots.append(cache.take(generation.last_slot, token))
