"""Runs the model over replies that are already written."""

from collections.abc import Iterator
from itertools import takewhile
from operator import eq

import torch
from torch import Tensor

from .batch import Batch
from .cache import ROOT
from .model import Model

LOGITS_PER_CHUNK = 2**23
ROWS_PER_PASS = 8192

# A prompt's tokens, and its reply's.
Exchange = tuple[list[int], list[int]]


def reply_states(model: Model, exchanges: list[Exchange]) -> list[Tensor]:
    """For each reply, the hidden states that predict its tokens. A shared prefix is computed once."""
    batch = Batch()
    tree: dict[tuple[int, int], int] = {}
    predicting = []
    for prompt, reply in exchanges:
        tokens, rows = prompt + reply[:-1], [ROOT]
        for token in tokens:
            rows.append(tree.setdefault((rows[-1], token), len(tree)))
        batch.add(tokens[len(tokens) - (len(tree) - len(batch.tokens)) :], rows[1:])
        predicting += rows[len(prompt) :][: len(reply)]
    return list(model.hidden(batch)[predicting].split([len(reply) for _, reply in exchanges]))


def chunks(model: Model, length: int) -> Iterator[slice]:
    """Rows of logits are as wide as the vocabulary, so only a few exist at a time."""
    size = max(64, LOGITS_PER_CHUNK // model.config.vocab_size)
    return (slice(start, start + size) for start in range(0, length, size))


@torch.no_grad()
def log_probabilities(model: Model, states: Tensor, tokens: list[int]) -> Tensor:
    targets = torch.tensor(tokens, device=states.device)[:, None]
    return torch.cat(
        [
            model.log_probabilities(states[rows]).gather(1, targets[rows])
            for rows in chunks(model, len(tokens))
        ]
    )[:, 0]


@torch.no_grad()
def score(model: Model, exchanges: list[Exchange]) -> list[list[float]]:
    """The log-probability of each token of each reply."""
    scores: list[list[float]] = [[] for _ in exchanges]
    for group in _passes(exchanges):
        for index, states in zip(group, reply_states(model, [exchanges[i] for i in group]), strict=True):
            scores[index] = log_probabilities(model, states, exchanges[index][1]).tolist()
    return scores


def _passes(exchanges: list[Exchange]) -> Iterator[list[int]]:
    """Sorted, so that exchanges with a common prefix meet in one pass."""
    group: list[int] = []
    previous: list[int] = []
    rows = 0
    for tokens, index in sorted((prompt + reply, i) for i, (prompt, reply) in enumerate(exchanges) if reply):
        rows += len(tokens) - sum(takewhile(bool, map(eq, previous, tokens)))
        if group and rows > ROWS_PER_PASS:
            yield group
            group, rows = [], len(tokens)
        group.append(index)
        previous = tokens
    if group:
        yield group
