"""Tiny random models of each family, and plain transformers to compare the engine with."""

import torch
from huggingface_hub import snapshot_download
from transformers import AutoConfig, AutoModelForCausalLM

from engine.cache import PrefixCache
from engine.generation import Generation
from engine.sampling import Sampling
from engine.scheduler import Scheduler

GREEDY = Sampling(temperature=0, top_k=0, top_p=1)
VOCABULARY = 97
SHAPE = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
WINDOWED = {"head_dim": 16, "sliding_window": 8, "layer_types": ["sliding_attention", "full_attention"]}
FAMILIES = {
    "llama": {},
    "qwen2": {},
    "qwen3": {"head_dim": 16},
    "gemma": {"head_dim": 16},
    "gemma2": {**WINDOWED, "attn_logit_softcapping": 2.0, "final_logit_softcapping": 5.0},
    "gemma3_text": WINDOWED,
    "mistral": {"sliding_window": 8},
    "granite": {"logits_scaling": 4.0},
}


def save_tiny(family, folder, **changes):
    torch.manual_seed(0)
    config = AutoConfig.for_model(family, **{**SHAPE, **FAMILIES.get(family, {}), **changes})
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


def smollm():
    return snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors", "merges.txt"]
    )


def plain(folder, dtype=torch.float32):
    return AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, attn_implementation="eager").eval()


@torch.no_grad()
def plain_log_probabilities(reference, prompt, reply):
    """One row for each token of the reply, over the whole vocabulary."""
    return reference(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 : -1].float().log_softmax(-1)


def scheduler_for(model, capacity=4096, end_ids=()):
    return Scheduler(model, PrefixCache(capacity), frozenset(end_ids))


def complete(scheduler, prompts, limit, sampling=GREEDY, seeds=None, grammar=lambda: None):
    seeds = seeds or [0] * len(prompts)
    generations = [
        Generation(prompt, limit, sampling, seed, grammar())
        for prompt, seed in zip(prompts, seeds, strict=True)
    ]
    for generation in generations:
        scheduler.add(generation)
    while not all(generation.done for generation in generations):
        scheduler.step()
    return [generation.reply for generation in generations]
