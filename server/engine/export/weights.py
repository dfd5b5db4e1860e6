"""A model's tensors with a LoRA added, read one at a time so that the model is never in memory."""

import json
import math
import re
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor
from transformers import AutoConfig

from .. import Refusal

LORA_TENSOR = re.compile(r"base_model\.model\.(.+)\.lora_[AB]\.weight")
# With any of these, the update is not one scale times B·A.
VARIANTS = ("use_dora", "rank_pattern", "alpha_pattern", "fan_in_fan_out", "alora_invocation_tokens")
ONLY_ADAPTER = "Export the adapter alone."


class MergedWeights:
    def __init__(self, folder: Path, adapter: Path) -> None:
        self.folder = folder
        self.config: Any = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if getattr(self.config, "quantization_config", None):
            raise Refusal(f"The model in {folder} is quantised, so nothing merges into it. {ONLY_ADAPTER}")
        self.shapes: dict[str, list[int]] = {}
        self.formats: dict[str, str] = {}
        self._files: dict[str, Path] = {}
        for path in sorted(folder.glob("model*.safetensors")):
            with safe_open(path, "pt") as file:
                for name in file.keys():  # noqa: SIM118  (it is not a dictionary)
                    if not self._is_redundant(name):
                        self._files[name] = path
                        self.shapes[name] = file.get_slice(name).get_shape()
                        self.formats[name] = file.get_slice(name).get_dtype()
        self._scale = _read_scale(adapter)
        self._updates = self._read_updates(adapter)

    def size(self, name: str, dtype: torch.dtype) -> int:
        return math.prod(self.shapes[name]) * dtype.itemsize

    def read(self, name: str, dtype: torch.dtype) -> Tensor:
        with safe_open(self._files[name], "pt") as file:
            tensor: Tensor = file.get_tensor(name)
        if name in self._updates:
            down, up = self._updates[name]
            tensor = torch.addmm(tensor.float(), up.float(), down.float(), alpha=self._scale)
        tensor = tensor.to(dtype)
        if not all(extreme.isfinite() for extreme in tensor.aminmax()):
            raise Refusal(
                f"The merged tensor {name} has values that {str(dtype).removeprefix('torch.')} cannot hold, "
                f"which usually means that training diverged. {ONLY_ADAPTER}"
            )
        return tensor

    def _is_redundant(self, name: str) -> bool:
        tied = name == "lm_head.weight" and getattr(self.config, "tie_word_embeddings", False)
        return tied or name.endswith(".rotary_emb.inv_freq")

    def _read_updates(self, adapter: Path) -> dict[str, tuple[Tensor, Tensor]]:
        tensors = load_file(adapter / "adapter_model.safetensors")
        updates = {}
        for key, tensor in tensors.items():
            match = LORA_TENSOR.fullmatch(key)
            if not match:
                raise Refusal(f"The adapter in {adapter} is not a plain LoRA: it holds {key}. {ONLY_ADAPTER}")
            if not tensor.isfinite().all():
                raise Refusal(
                    f"The adapter in {adapter} has values that are not finite in {key}. "
                    "Train again with a lower learning rate."
                )
            name = f"{match[1]}.weight"
            down, up = (tensors.get(f"base_model.model.{match[1]}.lora_{side}.weight") for side in "AB")
            if down is None or up is None or self.shapes.get(name) != [up.shape[0], down.shape[1]]:
                raise Refusal(
                    f"The adapter in {adapter} does not fit {name} of the model in {self.folder}. "
                    "Name the model that it was trained on, or export the adapter alone."
                )
            updates[name] = down, up
        return updates


def _read_scale(adapter: Path) -> float:
    settings = json.loads((adapter / "adapter_config.json").read_bytes())
    variant = next((name for name in VARIANTS if settings.get(name)), None)
    if variant or settings.get("peft_type") != "LORA":
        cause = variant or settings.get("peft_type")
        raise Refusal(f"The adapter in {adapter} is not a plain LoRA: it uses {cause}. {ONLY_ADAPTER}")
    return float(settings["lora_alpha"] / settings["r"] ** (0.5 if settings.get("use_rslora") else 1))
