"""Faster bfloat16 products on a CPU, for weights that never change."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn


def prepack(model: nn.Module) -> None:
    """Lays CPU weights out for oneDNN once, which it otherwise does for every product."""
    for module in model.modules():
        if isinstance(module, nn.Linear) and module.weight.is_cpu and module.weight.dtype == torch.bfloat16:
            packed = torch.ops.mkldnn._reorder_linear_weight(module.weight.detach(), 64)
            module.forward = partial(_multiply, module.weight, packed, module.bias)  # type: ignore[method-assign]


def _multiply(weight: Tensor, packed: Tensor, bias: Tensor | None, inputs: Tensor) -> Tensor:
    product: Tensor = (_FrozenProduct.apply if inputs.requires_grad else _product)(
        inputs, packed, bias, weight
    )
    return product


def _product(inputs: Tensor, packed: Tensor, bias: Tensor | None, _weight: Tensor) -> Any:
    return torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")


class _FrozenProduct(torch.autograd.Function):
    """oneDNN's product has no derivative of its own."""

    forward = staticmethod(_product)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.weight = inputs[-1]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        return gradients[0] @ ctx.weight, None, None, None
