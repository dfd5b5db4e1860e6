"""Keeps a reply within a JSON Schema."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from . import Refusal

# One fixed layout: a small model that may write any white space often writes nothing else.
LAYOUT: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Grammar:
    """Follows one reply."""

    def __init__(self, matcher: Any, vocabulary: int) -> None:
        self._matcher = matcher
        self._vocabulary = vocabulary

    def vet(self, guesses: list[int]) -> list[int]:
        """What the schema dictates is a better guess than any other."""
        return list(self._matcher.compute_ff_tokens()) or guesses[: self._matcher.validate_tokens(guesses)]

    def forbidden(self, guesses: list[int]) -> list[Tensor]:
        """The tokens that cannot come next, and then those that cannot follow each guess."""
        ahead = self._matcher.deep_copy()
        masks = [ahead.compute_bitmask()]
        for token in guesses:
            ahead.consume_token(token)
            masks.append(ahead.compute_bitmask())
        bits = (np.unpackbits(np.frombuffer(mask, np.uint8), bitorder="little") for mask in masks)
        return [torch.from_numpy(allowed[: self._vocabulary] == 0) for allowed in bits]

    def advance(self, token: int) -> None:
        self._matcher.consume_token(token)


class Grammars:
    """Indexing a vocabulary takes about a second, so one of these serves every reply."""

    def __init__(self, tokenizer: Any, vocabulary: int, end_ids: frozenset[int]) -> None:
        try:
            from llguidance import LLMatcher, hf
        except ModuleNotFoundError as error:
            raise Refusal(
                "The engine's Python needs llguidance to write JSON. Install it with pip."
            ) from error
        self._matchers = LLMatcher
        self._vocabulary = vocabulary
        self._tokenizer = hf.from_tokenizer(tokenizer, max(vocabulary, len(tokenizer)), sorted(end_ids))

    def start(self, schema: dict[str, Any]) -> Grammar:
        rules = self._matchers.grammar_from_json_schema(schema, overrides=LAYOUT)
        matcher = self._matchers(self._tokenizer, rules, log_level=0)
        if matcher.is_error():
            raise Refusal(f"The engine cannot follow this JSON Schema: {matcher.get_error()}")
        return Grammar(matcher, self._vocabulary)
