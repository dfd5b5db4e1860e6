"""Tiny chat models with a random LoRA. As a program, it makes them for the tests that drive Ollama."""

import json
import shutil
import sys
from pathlib import Path

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from tokenizers import Regex, Tokenizer, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from engine.chat import Chat
from tiny import plain, save_tiny, smollm

WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|DIGITS"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
TURNS = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
TEMPLATES = {
    # A start token, a system turn that is always there, and trimmed messages.
    "llama": (
        "{{ bos_token }}<|head|>system<|body|>\n\nToday is Monday.\n\n"
        "{% if messages[0].role == 'system' %}{{ messages[0].content | trim }}"
        "{% set messages = messages[1:] %}{% endif %}<|eot_id|>"
        "{% for m in messages %}<|head|>{{ m.role }}<|body|>\n\n{{ m.content | trim }}<|eot_id|>{% endfor %}"
        "<|head|>assistant<|body|>{{ '\n\n' }}"
    ),
    # A default system prompt, which here has Go's own delimiters in it.
    "qwen2": (
        "{% if messages[0].role != 'system' %}<|im_start|>system\n"
        "{{ 'You are \"Tiny\" {{ .System }} \\\\ é.' }}<|im_end|>\n{% endif %}"
        + TURNS
        + "<|im_start|>assistant{{ '\n' }}"
    ),
    "qwen3": TURNS
    + "<|im_start|>assistant\n{% if not enable_thinking %}{{ '<think>\n\n</think>\n\n' }}{% endif %}",
}
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
CHANGES = {
    "llama": {"rope_parameters": LLAMA3_ROPE},
    "qwen2": {"rope_parameters": {"rope_type": "default", "rope_theta": 300.0}},
    "qwen3": {"head_dim": 32, "tie_word_embeddings": True},
}
SYSTEM, GREETING = ({"role": role, "content": " Be brief. \n"} for role in ("system", "assistant"))
DIALOGUE = [
    {"role": "user", "content": "I need 12345 chairs, and they're for a café.\n"},
    {"role": "assistant", "content": "Which colour?\n\n"},
    {"role": "user", "content": "  White {{ .Prompt }}."},
]
# Rounding to float16 may settle this either way, so an expected reply ends there.
NEAR_TIE = 0.05
CHATS = [DIALOGUE[:1], DIALOGUE, [SYSTEM, *DIALOGUE], [SYSTEM, GREETING, *DIALOGUE[:2], SYSTEM, DIALOGUE[2]]]


def save_tokenizer(family, folder, template):
    """SmolLM2's vocabulary, under each family's rules."""
    core = Tokenizer.from_file(str(Path(smollm(), "tokenizer.json")))
    digits = r"\p{N}{1,3}" if family == "llama" else r"\p{N}"
    core.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(WORDS.replace("DIGITS", digits)), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    ends = {"eos_token": "<|im_end|>"}
    if family == "llama":
        core.add_special_tokens(["<|begin|>", "<|head|>", "<|body|>", "<|eot_id|>"])
        start = [("<|begin|>", core.token_to_id("<|begin|>"))]
        core.post_processor = processors.TemplateProcessing("<|begin|> $A", special_tokens=start)
        ends = {"bos_token": "<|begin|>", "eos_token": "<|eot_id|>"}
    if family == "qwen3":
        core.add_tokens(["<think>", "</think>"])
    PreTrainedTokenizerFast(tokenizer_object=core, chat_template=template, **ends).save_pretrained(folder)


def save_adapter(model, folder, spread=0.1, **settings):
    torch.manual_seed(1)
    config = LoraConfig(**{"r": 4, "lora_alpha": 8, "target_modules": "all-linear", **settings})
    tuned = get_peft_model(plain(model), config)
    for name, parameter in tuned.named_parameters():
        if "lora_B" in name:
            parameter.data.normal_(std=spread)
    tuned.save_pretrained(folder)
    return str(folder)


def save_model(family, folder, template=None, **changes):
    shape = {"vocab_size": 49_216, "hidden_size": 64, "max_position_embeddings": 2048, "eos_token_id": [0, 2]}
    model = save_tiny(family, folder, **shape | CHANGES[family] | changes)
    network = plain(model)
    # Biases start at zero and norms at one, which would hide their loss.
    for parameter in network.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.2 * torch.randn_like(parameter)
    network.save_pretrained(model)
    save_tokenizer(family, folder, template or TEMPLATES[family])
    return model


def tuned(model, adapter):
    return PeftModel.from_pretrained(plain(model), adapter).eval()


@torch.no_grad()
def greedy_replies(model, adapter, chats, length):
    network, chat = tuned(model, adapter), Chat(model, None)
    for messages, think in chats:
        prompt = chat.render(messages, think=think)
        tokens, reply, values = chat.encode(prompt), [], []
        while len(reply) < length:
            logits = network(torch.tensor([tokens + reply]), logits_to_keep=1).logits[0, -1]
            (best, second), (token, _) = (top.tolist() for top in logits.log_softmax(-1).topk(2))
            if token in chat.end_ids:
                break
            values.append(best)
            if best - second < NEAR_TIE:
                break
            reply.append(token)
        yield {
            "messages": messages,
            "think": think,
            "prompt": prompt,
            "promptTokens": len(tokens),
            "text": chat.decode(reply),
            "logProbabilities": values,
        }


def main(root):
    for family in TEMPLATES:
        model = save_model(family, root / family / "model")
        adapter = save_adapter(model, root / family / "adapter")
        chats = [(messages, False) for messages in CHATS] + [(DIALOGUE, True)] * (family == "qwen3")
        (root / family / "replies.json").write_text(json.dumps([*greedy_replies(model, adapter, chats, 4)]))
    shutil.copytree(root / "qwen2", root / "other")
    save_tiny("gemma2", root / "other" / "model")

    adapter = save_adapter(smollm(), root / "smollm2" / "adapter", spread=0.03)
    turns = ["My name is Ada.", "Nice to meet you, Ada.", "What is my name?"]
    messages = [{**message, "content": turn} for message, turn in zip(DIALOGUE, turns, strict=True)]
    replies = greedy_replies(smollm(), adapter, [(messages, False)], 16)
    (root / "smollm2" / "replies.json").write_text(json.dumps([*replies]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
