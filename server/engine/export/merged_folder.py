"""The merged model as a folder that transformers and vLLM load."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import save_file

from .weights import MergedWeights

# A shard is held in memory until it is written.
SHARD_BYTES = 10**9
COMPANIONS = (
    "tokenizer*",
    "*tokens*.json",
    "vocab.json",
    "merges.txt",
    "chat_template.*",
    "generation_config.json",
    "*processor_config.json",
)


def stored_dtype(weights: MergedWeights, name: str) -> torch.dtype:
    """Never bfloat16, whose three fewer bits round most of a small update away."""
    return torch.float16 if weights.formats[name] in ("BF16", "F16") else torch.float32


def write_merged(weights: MergedWeights, folder: Path) -> Iterator[float]:
    """Yields the fraction done."""
    folder.mkdir()
    for pattern in COMPANIONS:
        for path in weights.folder.glob(pattern):
            shutil.copyfile(path, folder / path.name)
    sizes = {name: weights.size(name, stored_dtype(weights, name)) for name in weights.shapes}
    _write_config(weights, stored_dtype(weights, max(sizes, key=sizes.__getitem__)), folder)

    shards, total, done = _shards(sizes), sum(sizes.values()), 0
    places: dict[str, str] = {}
    for number, names in enumerate(shards, start=1):
        tensors = {}
        for name in names:
            tensors[name] = weights.read(name, stored_dtype(weights, name))
            done += sizes[name]
            yield done / total
        file = f"model-{number:05}-of-{len(shards):05}.safetensors"
        save_file(tensors, folder / file, {"format": "pt"})
        places |= dict.fromkeys(names, file)
    index = {"metadata": {"total_size": total}, "weight_map": places}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index, indent=2))


def _write_config(weights: MergedWeights, dtype: torch.dtype, folder: Path) -> None:
    """Edits the original text, which older versions of transformers can read too."""
    config = json.loads((weights.folder / "config.json").read_bytes())
    config["dtype"] = config["torch_dtype"] = str(dtype).removeprefix("torch.")
    (folder / "config.json").write_text(json.dumps(config, indent=2))


def _shards(sizes: dict[str, int]) -> list[list[str]]:
    shards: list[list[str]] = []
    room = 0
    for name, size in sizes.items():
        if not shards or size > room:
            shards.append([])
            room = SHARD_BYTES
        shards[-1].append(name)
        room -= size
    return shards
