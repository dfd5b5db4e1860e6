"""Merges a LoRA into its model and writes the result. The caller chooses the paths and cleans up."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from transformers import AutoConfig

from .. import Refusal
from .gguf_file import GgufFile, vocabulary_of
from .merged_folder import stored_dtype, write_merged
from .ollama import describe_for_ollama
from .weights import MergedWeights


def obstacle(folder: str) -> str | None:
    """What will keep this model out of Ollama, as far as its settings tell before any training."""
    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        describe_for_ollama(vocabulary_of(Path(folder), config, []))
    except Refusal as refusal:
        return str(refusal)
    return None


def plan(folder: str, adapter: str, gguf: bool, ollama: bool) -> dict[str, Any]:
    """Makes every refusal that needs no pass over the model's weights."""
    weights = MergedWeights(Path(folder), Path(adapter))
    file = GgufFile(weights) if gguf or ollama else None
    return {
        "mergedBytes": sum(weights.size(name, stored_dtype(weights, name)) for name in weights.shapes),
        "ggufBytes": file.size if file else 0,
        "ollama": describe_for_ollama(file.vocabulary) if file and ollama else None,
    }


def write(folder: str, adapter: str, merged: str | None, gguf: str | None) -> Iterator[float]:
    """Yields the fraction done."""
    weights = MergedWeights(Path(folder), Path(adapter))
    passes = [
        *([write_merged(weights, Path(merged))] if merged else []),
        *([GgufFile(weights).write(Path(gguf))] if gguf else []),
    ]
    for index, fractions in enumerate(passes):
        for fraction in fractions:
            yield (index + fraction) / len(passes)
