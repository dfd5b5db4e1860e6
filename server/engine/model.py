"""A causal language model in transformers' own classes, run on packed batches."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM

from . import Refusal, hardware
from .attention import IMPLEMENTATION
from .batch import Batch, Store
from .layout import Layout
from .packing import prepack

ELSEWHERE = "Serve this model through Ollama or vLLM instead."


class Model:
    def __init__(self, folder: str, dtype: torch.dtype | None = None, adapter: str | None = None) -> None:
        self.device = hardware.best_device()
        self.config = AutoConfig.from_pretrained(folder, trust_remote_code=False).get_text_config()
        self.dtype = dtype or hardware.best_dtype(self.device, self.config.dtype == torch.float32)
        self._exact = torch.promote_types(self.dtype, torch.float32)
        fits_twice = self._check_memory(folder) < 0.4
        self.network: Any = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=self.dtype,
            device_map=self.device,
            use_safetensors=True,
            trust_remote_code=False,
            attn_implementation=IMPLEMENTATION,
        ).requires_grad_(False)
        self.decoder = self.network.get_decoder()
        self._keys_per_group = 1
        self.bytes_per_token = self._measure_cache()
        # Gathered keys should stay in a CPU's cache; a GPU prefers few, large calls.
        group_bytes = 2**22 if self.device.type == "cpu" else 2**28
        self._keys_per_group = group_bytes * self.config.num_hidden_layers // self.bytes_per_token
        if fits_twice:
            prepack(self.network)
        if adapter:
            self._load_adapter(adapter)

    def hidden(self, batch: Batch, store: Store | None = None) -> Tensor:
        """The last layer's output for each row of the batch."""
        states: Tensor = self.decoder(
            input_ids=torch.tensor([batch.tokens], device=self.device),
            position_ids=torch.tensor([batch.positions], device=self.device),
            use_cache=False,
            layout=Layout(batch, self.device, self._keys_per_group, store),
        ).last_hidden_state
        return states[0]

    def logits(self, hidden: Tensor) -> Tensor:
        """Apart from `hidden`, so that callers pay for the vocabulary only at the rows that they need."""
        logits: Tensor = self.network.get_output_embeddings()(hidden)
        scale = (getattr(self.config, "logit_scale", None) or 1) / getattr(self.config, "logits_scaling", 1)
        if scale != 1:
            logits = logits.to(self._exact) * scale
        if cap := getattr(self.config, "final_logit_softcapping", None):
            logits = torch.tanh(logits.to(self._exact) / cap) * cap
        return logits

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        return self.logits(hidden).log_softmax(-1, dtype=self._exact)

    def _check_memory(self, folder: str) -> float:
        """Returns the share of free memory that the weights will take."""
        stored_size = getattr(self.config.dtype, "itemsize", 2)
        files = sum(path.stat().st_size for path in Path(folder).glob("model*.safetensors"))
        needed, free = files * self.dtype.itemsize / stored_size, hardware.free_memory(self.device)
        if needed > free:
            raise Refusal(
                f"The model needs {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
                "Choose a smaller model, or a quantised one through Ollama."
            )
        return needed / free

    def _measure_cache(self) -> int:
        """Also proves that every layer mixes tokens through our attention, and through nothing else."""
        sizes = []

        def measure(_layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
            sizes.append(keys.nbytes + values.nbytes)
            return keys, values

        kinds = set(getattr(self.config, "layer_types", None) or ()) - {"full_attention", "sliding_attention"}
        recurrent = any(isinstance(module, torch.nn.Conv1d) for module in self.decoder.modules())
        if not kinds and not recurrent:
            probe = Batch()
            probe.add([0], [0])
            self.hidden(probe, measure)
        if len(sizes) != self.config.num_hidden_layers:
            raise Refusal(f"The engine cannot batch the {self.config.model_type} architecture. {ELSEWHERE}")
        return sum(sizes)

    def _load_adapter(self, folder: str) -> None:
        from peft import PeftModel  # Slow to import, and most runs have no adapter.

        PeftModel.from_pretrained(self.network, folder, autocast_adapter_dtype=False).eval()
