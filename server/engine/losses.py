"""MAIGO's formulas."""

from math import log
from statistics import median

import torch
from torch import Tensor

SMALLEST_DELTA = 1e-6


def divergence(teacher: Tensor, student: Tensor, beta: float) -> Tensor:
    """The generalised Jensen-Shannon divergence of each row of log-probabilities.

    It vanishes as beta nears 0 or 1, so the ends are defined as the two Kullback-Leibler divergences.
    """
    if beta == 0:
        return _kl(teacher, student)
    if beta == 1:
        return _kl(student, teacher)
    mixture = torch.logaddexp(teacher + log(beta), student + log(1 - beta))
    return beta * _kl(teacher, mixture) + (1 - beta) * _kl(student, mixture)


def _kl(first: Tensor, second: Tensor) -> Tensor:
    return (first.exp() * (first - second)).sum(-1)


def reliability(deltas: list[float]) -> float:
    """The weight of the last of a conversation's middle turns: low if history pushed it unusually hard."""
    positive = [max(delta, SMALLEST_DELTA) for delta in deltas]
    return median(positive) / (median(positive) + positive[-1])
