"""Continuous batching: each step feeds every running sequence, and new ones join as room appears."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import islice

import torch

from . import Refusal, hardware
from .batch import Batch
from .cache import PrefixCache
from .generation import Generation
from .guessing import Guesser
from .model import Model
from .sampling import Sampling, sample
from .scoring import chunks

# Slots kept free for each running sequence, so that few of them have to give way later.
HEADROOM = 32
# What a pass costs besides its rows, counted in rows: reading the weights, and reading a sequence's keys.
WEIGHTS_COST = {"cpu": 16, "mps": 24, "cuda": 256}
KEY_COST = 1 / 400


@dataclass
class Due:
    """A sequence that has been read to its end. It has a row for its last token and one for each guess."""

    generation: Generation
    guesses: list[int]
    rows: list[int]


class Step:
    """The batch of one forward pass. Tokens that several sequences share are computed once."""

    def __init__(
        self, cache: PrefixCache, guesser: Guesser, prefill_budget: int, spare_slots: int, shared_cost: float
    ) -> None:
        self._cache = cache
        self._guesser = guesser
        self._spare_slots = spare_slots
        self._shared_cost = shared_cost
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
        # A wrong guess wastes a row, and a right one saves the sequence a pass.
        break_even = 1 / (1 + self._shared_cost + KEY_COST * start)
        room = min(self._spare_slots, self._cache.available - 1)  # Newcomers have taken slots too.
        guesses = generation.guesses(self._guesser, room, break_even) if generation.unread == 1 else []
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
        self._guesser = Guesser()
        self._prefill_budget = 512 if model.device.type == "cpu" else 8192
        self._at_first = cache.capacity, self._prefill_budget
        self._waiting: deque[Generation] = deque()
        self._running: list[Generation] = []

    def add(self, generation: Generation, later_turn: bool = False) -> None:
        """A later turn jumps the queue, or a full cache would drop the turns before it while it waits."""
        (self._waiting.appendleft if later_turn else self._waiting.append)(generation)

    def remove(self, generation: Generation) -> None:
        (self._running if generation in self._running else self._waiting).remove(generation)
        self._release(generation)

    def reset(self) -> None:
        """Forgets every sequence and frees every key, after a fault or around a change of weights."""
        self._waiting.clear()
        self._running.clear()
        self._guesser = Guesser()  # What it knows shapes the batches, and a resumed job starts without it.
        self._cache.clear()

    @torch.inference_mode()
    def step(self) -> list[Generation]:
        """Returns the sequences that gained tokens."""
        step = self._plan()
        sampled = hardware.unless_out_of_memory(lambda: self._sample(step))
        if sampled is None:
            self._shrink()
            return []
        tokens = iter(sampled)
        advanced = [due for alike in step.due.values() for due in alike]
        for due in advanced:
            generation = due.generation
            generation.accept(list(islice(tokens, len(due.rows))), due.guesses, self._end_ids, self._guesser)
            self._release(generation, keep=len(generation.tokens) - 1)
            if generation.done:
                self.remove(generation)
        return [due.generation for due in advanced]

    def _plan(self) -> Step:
        self._make_room()
        shared_cost = WEIGHTS_COST[self._model.device.type] / max(len(self._running), 1)
        spare_slots = self._cache.available - self._owed()
        step = Step(self._cache, self._guesser, self._prefill_budget, spare_slots, shared_cost)
        for generation in self._running:
            step.feed(generation)
        while self._waiting and step.budget > 0 and self._admit(self._waiting[0]):
            self._running.append(self._waiting.popleft())
            step.feed(self._running[-1])
        if not self._running:
            self._cache.capacity, self._prefill_budget = self._at_first
            raise Refusal(hardware.OUT_OF_MEMORY)
        return step

    def _sample(self, step: Step) -> list[int]:
        store = self._cache.store_at(torch.tensor(step.slots, device=self._model.device))
        hidden = self._model.hidden(step.batch, store)
        sampled = []
        for sampling, alike in step.due.items():
            states = hidden[[row for due in alike for row in due.rows]]
            uniforms = [uniform for due in alike for uniform in due.generation.uniforms(len(due.rows))]
            forbidden = [mask for due in alike for mask in due.generation.forbidden(due.guesses)]
            for rows in chunks(self._model, len(states)):
                sampled += sample(self._model.logits(states[rows]), sampling, uniforms[rows], forbidden[rows])
        return sampled

    def _shrink(self) -> None:
        """After memory ran out, every sequence is read again, into a smaller cache and in smaller passes."""
        while self._running:
            self._give_way()
        self._cache.clear()
        self._cache.capacity = self._cache.capacity * 2 // 3
        self._prefill_budget = self._prefill_budget // 2 + 1

    def _release(self, generation: Generation, keep: int = 0) -> None:
        self._cache.release(generation.slots[keep:])
        del generation.slots[keep:]

    def _owed(self) -> int:
        return sum(max(generation.unread, 0) for generation in self._running)

    def _make_room(self) -> None:
        while self._owed() > self._cache.available:
            self._give_way()

    def _give_way(self) -> None:
        """The newest sequence keeps its tokens, and is read again when room returns."""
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
