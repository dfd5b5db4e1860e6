"""Faster bfloat16 products on a CPU, for weights that never change."""

from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

SIBLINGS = ("q_proj", "k_proj", "v_proj")


def prepack(model: nn.Module) -> None:
    """Lays CPU weights out for oneDNN once, which it otherwise does for every product."""
    for module in model.modules():
        layers = {
            name: child
            for name, child in module.named_children()
            if isinstance(child, nn.Linear) and child.weight.is_cpu and child.weight.dtype == torch.bfloat16
        }
        if all(name in layers and layers[name].bias is None for name in SIBLINGS):
            siblings = _Siblings([layers.pop(name).weight for name in SIBLINGS])
            for index, name in enumerate(SIBLINGS):
                getattr(module, name).forward = partial(siblings.output, index)
        for layer in layers.values():
            layer.forward = _Packed([layer.weight], layer.bias).multiply  # type: ignore[method-assign, assignment]


class _Packed:
    """Linear layers side by side, as one product."""

    def __init__(self, weights: list[Tensor], bias: Tensor | None = None) -> None:
        self._weights = weights
        self._bias = bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(self.weight().detach(), 64)

    def weight(self) -> Tensor:
        return torch.cat(self._weights) if len(self._weights) > 1 else self._weights[0]

    def product(self, inputs: Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise.default(inputs, self._packed, self._bias, "none", [], "")

    def multiply(self, inputs: Tensor) -> Any:
        return (_FrozenProduct.apply if inputs.requires_grad else _Packed.product)(self, inputs)


class _Siblings:
    """Layers that read the same input. The first to be called computes the outputs of all."""

    # One for all layers, so that a retry at once frees the graph of a pass that ran out of memory.
    _ready: ClassVar[dict[tuple[object, int], tuple[Tensor, Tensor]]] = {}

    def __init__(self, weights: list[Tensor]) -> None:
        self._packed = _Packed(weights)
        self._widths = [len(weight) for weight in weights]

    def output(self, index: int, inputs: Tensor) -> Tensor:
        if (self, index) not in self._ready or self._ready[self, index][0] is not inputs:
            self._ready.clear()
            outputs = self._packed.multiply(inputs).split_with_sizes(self._widths, -1)
            self._ready.update(((self, each), (inputs, output)) for each, output in enumerate(outputs))
        return self._ready.pop((self, index))[1]


class _FrozenProduct(torch.autograd.Function):
    """oneDNN's product has no derivative of its own."""

    forward = staticmethod(_Packed.product)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.packed = inputs[0]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, gradients[0] @ ctx.packed.weight()
