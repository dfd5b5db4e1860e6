"""The merged model as one GGUF file, for the llama, qwen2 and qwen3 architectures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import torch
from torch import Tensor
from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

from .. import Refusal
from .vocabulary import NO_GGUF, Vocabulary
from .weights import MergedWeights


class GgufFile:
    def __init__(self, weights: MergedWeights) -> None:
        self._weights = weights
        self._config = config = weights.config
        self._head_size: int = getattr(config, "head_dim", config.hidden_size // config.num_attention_heads)
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[config.model_type.upper()], config.num_hidden_layers)
        known = {name: names.get_name(name, (".weight", ".bias")) for name in weights.shapes}
        self._names = {name: known_as for name, known_as in known.items() if known_as}
        unknown = [f"the tensor {name}" for name in known if name not in self._names]
        self.vocabulary = vocabulary_of(weights.folder, config, unknown)
        self.size = sum(weights.size(name, self._dtype(name)) for name in self._names)

    def write(self, path: Path) -> Iterator[float]:
        """Yields the fraction done."""
        writer = gguf.GGUFWriter(path, self._config.model_type)
        self._add_settings(writer)
        self.vocabulary.add_to(writer)
        for name, known_as in self._names.items():
            dtype = self._dtype(name)
            kind = torch.empty(0, dtype=dtype).numpy().dtype
            writer.add_tensor_info(
                known_as, self._weights.shapes[name], kind, self._weights.size(name, dtype)
            )
        extras = self._rope_factors()
        for name, tensor in extras.items():
            writer.add_tensor_info(name, tensor.shape, tensor.numpy().dtype, tensor.nbytes)
        try:
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            done = 0
            for name in self._names:
                tensor = self._read(name)
                writer.write_tensor_data(tensor.numpy())
                done += tensor.nbytes
                yield done / self.size
            for tensor in extras.values():
                writer.write_tensor_data(tensor.numpy())
        finally:
            writer.close()

    def _dtype(self, name: str) -> torch.dtype:
        """Readers want norms and biases in float32."""
        return torch.float16 if len(self._weights.shapes[name]) > 1 else torch.float32

    def _read(self, name: str) -> Tensor:
        tensor = self._weights.read(name, self._dtype(name))
        if self._config.model_type == "llama" and name.endswith(("q_proj.weight", "k_proj.weight")):
            # transformers rotates a head's two halves together, and GGUF's llama rotates neighbours.
            tensor = tensor.unflatten(0, (-1, 2, self._head_size // 2)).transpose(1, 2).flatten(0, 2)
        return tensor

    def _add_settings(self, writer: gguf.GGUFWriter) -> None:
        config = self._config
        writer.add_type(gguf.GGUFType.MODEL)
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
        writer.add_vocab_size(config.vocab_size)
        writer.add_block_count(config.num_hidden_layers)
        writer.add_context_length(config.max_position_embeddings)
        writer.add_embedding_length(config.hidden_size)
        writer.add_feed_forward_length(config.intermediate_size)
        writer.add_head_count(config.num_attention_heads)
        writer.add_head_count_kv(config.num_key_value_heads)
        writer.add_key_length(self._head_size)
        writer.add_value_length(self._head_size)
        writer.add_layer_norm_rms_eps(config.rms_norm_eps)
        writer.add_rope_dimension_count(self._head_size)
        writer.add_rope_freq_base(config.rope_parameters["rope_theta"])

    def _rope_factors(self) -> dict[str, Tensor]:
        """Llama 3 slows its low frequencies, which a GGUF holds as a divisor for each."""
        rope = self._config.rope_parameters
        if rope["rope_type"] == "default":
            return {}
        slowed, _ = ROPE_INIT_FUNCTIONS["llama3"](self._config)
        plain = rope["rope_theta"] ** -(torch.arange(0, self._head_size, 2) / self._head_size)
        return {"rope_freqs.weight": plain / slowed}


def vocabulary_of(folder: Path, config: Any, other_obstacles: list[str]) -> Vocabulary:
    """Refuses a model that a GGUF cannot hold. It needs no weights."""
    if obstacles := _unsupported(config) + other_obstacles:
        raise Refusal(f"The model in {folder} cannot go into a GGUF: it has {obstacles[0]}. {NO_GGUF}")
    return Vocabulary(folder, config)


def _unsupported(config: Any) -> list[str]:
    """What a reader would ignore without a word."""
    rope = config.rope_parameters["rope_type"]
    features = {
        f"{rope} rope scaling": rope != "default" and (config.model_type, rope) != ("llama", "llama3"),
        f"the {config.hidden_act} activation": config.hidden_act != "silu",
        "sliding-window attention": "sliding_attention" in (getattr(config, "layer_types", None) or ()),
        "extra biases": getattr(config, "attention_bias", False) or getattr(config, "mlp_bias", False),
    }
    return [feature for feature, present in features.items() if present]
