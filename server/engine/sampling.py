"""Chooses next tokens. Each sequence brings its own random number, so its neighbours do not matter."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_k: int
    top_p: float


def sample(
    logits: Tensor, sampling: Sampling, uniforms: list[float], forbidden: Sequence[Tensor | None] = ()
) -> list[int]:
    for row, mask in enumerate(forbidden):
        if mask is not None:
            logits[row].masked_fill_(mask.to(logits.device), -torch.inf)
    if sampling.temperature == 0:
        return logits.argmax(-1).tolist()
    values, tokens = logits.topk(min(sampling.top_k or logits.shape[1], logits.shape[1]))
    chances = (values.float() / sampling.temperature).softmax(-1)
    chances = chances * (chances.cumsum(-1) - chances < sampling.top_p)
    cumulative = chances.cumsum(-1)
    targets = torch.tensor(uniforms).to(cumulative)[:, None] * cumulative[:, -1:]
    return tokens.gather(1, (cumulative < targets).sum(-1, keepdim=True))[:, 0].tolist()
