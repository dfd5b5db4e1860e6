"""Runs the model over replies that are already written."""

from collections.abc import Iterator

import torch
from torch import Tensor

from .attention import Batch
from .cache import ROOT
from .model import Model

LOGITS_PER_CHUNK = 2**23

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
            model.logits(states[rows]).log_softmax(-1).gather(1, targets[rows])
            for rows in chunks(model, len(tokens))
        ]
    )[:, 0]
