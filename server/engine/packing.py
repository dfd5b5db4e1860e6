"""Faster bfloat16 products on a CPU, for weights that never change."""

from functools import partial
from typing import Any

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
        if all(name in layers for name in SIBLINGS):
            siblings = _Siblings([layers.pop(name) for name in SIBLINGS])
            for index, name in enumerate(SIBLINGS):
                getattr(module, name).forward = partial(siblings.output, index)
        for layer in layers.values():
            layer.forward = _Packed([layer]).multiply  # type: ignore[method-assign, assignment]


class _Packed:
    """Linear layers side by side, as one product."""

    def __init__(self, layers: list[nn.Linear]) -> None:
        self._weights = [layer.weight for layer in layers]
        self._packed = torch.ops.mkldnn._reorder_linear_weight(self.weight().detach(), 64)
        biases = [layer.bias for layer in layers]
        self._bias = None
        if any(bias is not None for bias in biases):
            self._bias = torch.cat(
                [w.new_zeros(len(w)) if b is None else b for w, b in zip(self._weights, biases, strict=True)]
            )

    def weight(self) -> Tensor:
        return torch.cat(list(self._weights)) if len(self._weights) > 1 else self._weights[0]

    def product(self, inputs: Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise.default(inputs, self._packed, self._bias, "none", [], "")

    def multiply(self, inputs: Tensor) -> Any:
        return (_FrozenProduct.apply if inputs.requires_grad else _Packed.product)(self, inputs)


class _Siblings:
    """Layers that read the same input. The first to be called computes the outputs of all."""

    def __init__(self, layers: list[nn.Linear]) -> None:
        self._packed = _Packed(layers)
        self._widths = [layer.out_features for layer in layers]
        self._ready: dict[int, tuple[Tensor, Tensor]] = {}

    def output(self, index: int, inputs: Tensor) -> Tensor:
        if index not in self._ready or self._ready[index][0] is not inputs:
            outputs = self._packed.multiply(inputs).split_with_sizes(self._widths, -1)
            self._ready = {each: (inputs, output) for each, output in enumerate(outputs)}
        return self._ready.pop(index)[1]


class _FrozenProduct(torch.autograd.Function):
    """oneDNN's product has no derivative of its own."""

    forward = staticmethod(_Packed.product)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.packed = inputs[0]

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, gradients[0] @ ctx.packed.weight()
