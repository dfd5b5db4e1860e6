"""One reply in the making."""

from array import array
from collections.abc import Sequence
from random import Random

from torch import Tensor

from .cache import ROOT
from .grammar import Grammar
from .guessing import Guesser, as_text
from .sampling import Sampling


class Generation:
    def __init__(
        self, prompt: list[int], limit: int, sampling: Sampling, seed: int, grammar: Grammar | None = None
    ) -> None:
        self.tokens = list(prompt)
        self.prompt_length = len(prompt)
        self.sampling = sampling
        self.ended = False
        # The cache's slots for the tokens that have been read, and within a step for the guesses after them.
        self.slots = array("q")
        self._grammar = grammar
        self._longest = len(prompt) + limit
        self._text = as_text(prompt)
        self._random = Random(seed)
        self._uniforms: list[float] = []

    @property
    def reply(self) -> list[int]:
        return self.tokens[self.prompt_length :]

    @property
    def done(self) -> bool:
        return self.ended or len(self.tokens) >= self._longest

    @property
    def unread(self) -> int:
        return len(self.tokens) - len(self.slots)

    @property
    def last_slot(self) -> int:
        return self.slots[-1] if self.slots else ROOT

    def guesses(self, guesser: Guesser, most: int, least_chance: float) -> list[int]:
        most = min(most, self._longest - len(self.tokens) - 1)
        guesses = guesser.guess(self._text, least_chance)[:most]
        return self._grammar.vet(guesses)[:most] if self._grammar else guesses

    def forbidden(self, guesses: list[int]) -> Sequence[Tensor | None]:
        """For the next token, and the one after each guess."""
        return self._grammar.forbidden(guesses) if self._grammar else [None] * (len(guesses) + 1)

    def uniforms(self, count: int) -> list[float]:
        """For the next tokens. Each place in the reply has its own number, however often it is tried."""
        written = len(self.tokens) - self.prompt_length
        self._uniforms += (self._random.random() for _ in range(written + count - len(self._uniforms)))
        return self._uniforms[written : written + count]

    def accept(
        self, sampled: list[int], guesses: list[int], end_ids: frozenset[int], guesser: Guesser
    ) -> None:
        """Each sampled token after the first assumed the guesses before it, and counts only if they held."""
        before = self._text
        for token, guessed in zip(sampled, [*guesses, None], strict=True):
            self.tokens.append(token)
            self._text += chr(token)
            if self._grammar:
                self._grammar.advance(token)
            self.ended = token in end_ids
            if self.ended or token != guessed:
                break
        guesser.learn(before, self.tokens[len(before) :])
