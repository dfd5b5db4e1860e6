"""The attention function that transformers' models call, on a batch of sequences laid end to end."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from . import Refusal
from .layout import Group, Heads, Layout

IMPLEMENTATION = "unlost"


def attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    layout: Layout,
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    if s_aux is not None:
        raise Refusal(
            "The engine cannot run models with attention sinks. Serve this one through Ollama or vLLM."
        )
    queries, keys, values = (states[0].transpose(0, 1) for states in (query, key, value))
    if layout.store:
        keys, values = layout.store(id(module), keys, values)
    heads = Heads(queries.shape[1], keys.shape[1])
    scale = scaling or keys.shape[2] ** -0.5
    # On a CPU, two bfloat16 products take half the time of the fused kernel. They round the scores,
    # which a bias on the keys can make too large for that.
    rounds = query.dtype == torch.bfloat16
    biased = getattr(getattr(module, "k_proj", None), "bias", True) is not None
    exact_enough = not (rounds and biased)

    groups, to_groups, order = layout.arranged(heads, may_share=query.is_cpu and exact_enough)
    queries, keys, values = (states.flatten(0, 1) for states in (queries, keys, values))
    queries = queries.index_select(0, to_groups)
    by_products = softcap is not None or (query.is_cpu and rounds and exact_enough)
    outputs = []
    for group, rows in zip(groups, queries.split([len(group.queries) for group in groups]), strict=True):
        folded = rows.view(group.size, heads.keys, -1, rows.shape[1])
        mask = group.mask(sliding_window, rows.dtype)
        if by_products or group.shared:
            mixed = _mix(group, _chances(group, folded * scale, keys, mask, softcap), values)
        else:
            k, v = (group.own(states).unflatten(0, folded.shape[:2]) for states in (keys, values))
            mixed = nn.functional.scaled_dot_product_attention(folded, k, v, mask, scale=scale)
        outputs.append(mixed.flatten(0, -2))
    return torch.cat(outputs).index_select(0, order).unflatten(0, (1, -1, heads.queries)), None


# Below, the axes are span, head, query, key, and the width of a head.


def _chances(group: Group, queries: Tensor, keys: Tensor, mask: Tensor, softcap: float | None) -> Tensor:
    scores = torch.bmm(queries.flatten(0, 1), group.own(keys).mT).view(*queries.shape[:3], -1)
    if group.shared:
        scores = torch.cat([torch.einsum("shqw,hkw->shqk", queries, group.common(keys)), scores], -1)
    if softcap is not None:
        scores = torch.tanh(scores / softcap) * softcap
    return scores.add_(mask).softmax(-1)


def _mix(group: Group, chances: Tensor, values: Tensor) -> Tensor:
    if not group.shared:
        return torch.bmm(chances.flatten(0, 1), group.own(values))
    common, own = chances.split([group.shared, group.width - group.shared], -1)
    mixed = torch.bmm(own.flatten(0, 1).contiguous(), group.own(values)).view(*own.shape[:3], -1)
    return mixed.add_(torch.einsum("shqk,hkw->shqw", common, group.common(values)))


AttentionInterface.register(IMPLEMENTATION, attend)
