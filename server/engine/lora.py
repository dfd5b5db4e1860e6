"""A student LoRA, its optimiser, and the moving average of it that teaches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import Linear as LoraLinear
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from .model import Model

# "average" is MAIGO's teacher; the other two serve to measure a checkpoint.
Teacher = Literal["average", "student", "base"]

STATE_FILE = "state.safetensors"
LARGEST_GRADIENT_NORM = 1.0


def _in_model_precision(layer: Any, base: nn.Module, scale: float, inputs: Tensor) -> Tensor:
    """The weights stay in float32. PEFT would convert each activation to match, at five times the cost."""
    outputs: Tensor = base(inputs)
    if layer.disable_adapters:
        return outputs
    down, up = (part["default"].weight.to(inputs.dtype) for part in (layer.lora_A, layer.lora_B))
    return torch.addmm(outputs.flatten(0, -2), inputs.flatten(0, -2) @ down.T, up.T, alpha=scale).view_as(
        outputs
    )


class Lora:
    def __init__(self, model: Model, name: str, rank: int, alpha: int, seed: int) -> None:
        torch.manual_seed(seed)
        config = LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear", task_type="CAUSAL_LM")
        self._peft: Any = get_peft_model(model.network, config).eval()
        config.base_model_name_or_path = name
        for layer in self._peft.modules():
            if isinstance(layer, LoraLinear):
                layer.forward = partial(_in_model_precision, layer, layer.base_layer, alpha / rank)  # type: ignore[method-assign]
        self.student = [weight for weight in self._peft.parameters() if weight.requires_grad]
        self.average = [weight.detach().clone() for weight in self.student]
        self._optimiser = torch.optim.AdamW(self.student, weight_decay=0, fused=True)

    @contextmanager
    def acting_as(self, teacher: Teacher) -> Iterator[None]:
        if teacher == "base":
            with self._peft.disable_adapter():
                yield
        elif teacher == "student":
            yield
        else:
            self._swap()
            try:
                yield
            finally:
                self._swap()

    def _swap(self) -> None:
        for weight, average in zip(self.student, self.average, strict=True):
            weight.data, average.data = average.data, weight.data

    def add_gradient(self, parts: Sequence[Tensor]) -> None:
        for weight, part in zip(self.student, parts, strict=True):
            weight.grad = part.contiguous() if weight.grad is None else weight.grad.add_(part)

    @torch.no_grad()
    def step(self, learning_rate: float, ema: float) -> bool:
        """Changes nothing, and returns False, if the gradient is not a number."""
        finite = bool(torch.nn.utils.clip_grad_norm_(self.student, LARGEST_GRADIENT_NORM).isfinite())
        if finite:
            self._optimiser.param_groups[0]["lr"] = learning_rate
            self._optimiser.step()
            for weight, average in zip(self.student, self.average, strict=True):
                average.lerp_(weight, 1 - ema)
        self._optimiser.zero_grad()
        return finite

    def save(self, folder: str) -> None:
        """A standard PEFT adapter, and beside it what resuming needs."""
        self._peft.save_pretrained(folder, save_embedding_layers=False)
        Path(folder, "README.md").unlink(missing_ok=True)  # PEFT's blank model card
        state = {f"{index}.average": average for index, average in enumerate(self.average)}
        for index, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"{index}.{name}": value for name, value in moments.items()}
        save_file(state, Path(folder, STATE_FILE))

    def restore(self, folder: str) -> None:
        self._peft.load_adapter(folder, "default", is_trainable=True)
        self._peft.eval()
        moments: dict[int, dict[str, Tensor]] = {}
        for key, value in load_file(Path(folder, STATE_FILE)).items():
            index, name = key.split(".")
            if name == "average":
                self.average[int(index)].copy_(value)
            else:
                moments.setdefault(int(index), {})[name] = value.clone()
        self._optimiser.load_state_dict({**self._optimiser.state_dict(), "state": moments})
