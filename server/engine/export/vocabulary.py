"""The tokenizer that the engine uses, in GGUF's terms."""

import json
from pathlib import Path
from typing import Any

from gguf import GGUFWriter, TokenType
from transformers import GenerationConfig

from .. import Refusal
from ..chat import Chat

NO_GGUF = "Export the merged safetensors or the adapter instead."


def _words(digits: str) -> str:
    return (
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|"
        + digits
        + r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    )


# A GGUF cannot hold the rules that split text before BPE. It names a set that is built into its reader.
SPLITTERS = {
    ("gpt-2 words",): "gpt-2",
    ("single digits", "gpt-2 words"): "smollm",
    (_words(r"\p{N}"), "bytes"): "qwen2",
    (_words(r"\p{N}{1,3}"), "bytes"): "llama-bpe",
}


class Vocabulary:
    def __init__(self, folder: Path, config: Any) -> None:
        has_own = (folder / "generation_config.json").is_file()
        generation = GenerationConfig.from_pretrained(folder) if has_own else config
        self.chat = Chat(str(folder), generation.eos_token_id)
        self._size: int = config.vocab_size
        tokenizer = self.chat.tokenizer
        state = json.loads(tokenizer.backend_tokenizer.to_str())
        first = state["pre_tokenizer"] or {}
        splitter = SPLITTERS.get(tuple(_rule(step) for step in first.get("pretokenizers", [first])))
        if state["model"]["type"] != "BPE" or not splitter:
            raise Refusal(
                f"The tokenizer in {folder} cannot go into a GGUF: Unlost writes the byte-level kinds of "
                f"Llama 3, Qwen, SmolLM and GPT-2. {NO_GGUF}"
            )
        self._splitter = splitter
        self._merges = [" ".join(pair) for pair in state["model"]["merges"]]
        # The reader then adds it to every prompt, so a template for that reader must leave it out.
        bos: str = tokenizer.bos_token or ""
        plain_text_has_it = tokenizer.encode("a")[0] == tokenizer.bos_token_id
        chat_has_it = self.chat.render([{"role": "user", "content": "a"}]).startswith(bos)
        self.automatic_start = bos if plain_text_has_it and chat_has_it else ""

    def add_to(self, writer: GGUFWriter) -> None:
        tokenizer = self.chat.tokenizer
        texts = {index: text for text, index in tokenizer.get_vocab().items()}
        kinds = dict.fromkeys(texts, TokenType.NORMAL) | {
            index: TokenType.CONTROL if token.special else TokenType.USER_DEFINED
            for index, token in tokenizer.added_tokens_decoder.items()
        }
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self._splitter)
        # Embeddings often have more rows than the tokenizer has tokens.
        writer.add_token_list([texts.get(index, f"[PAD{index}]") for index in range(self._size)])
        writer.add_token_types([kinds.get(index, TokenType.UNUSED) for index in range(self._size)])
        writer.add_token_merges(self._merges)
        writer.add_chat_template(tokenizer.get_chat_template())

        ends = sorted(self.chat.end_ids, key=lambda end: (end != tokenizer.eos_token_id, end))
        # llama.cpp has three places for end tokens, and Ollama reads a list.
        places = (writer.add_eos_token_id, writer.add_eot_token_id, writer.add_eom_token_id)
        for add, end in zip(places, ends, strict=False):
            add(end)
        writer.add_array("tokenizer.ggml.eos_token_ids", ends)
        if tokenizer.bos_token_id is not None:
            writer.add_bos_token_id(tokenizer.bos_token_id)
        writer.add_add_bos_token(bool(self.automatic_start))
        writer.add_add_eos_token(False)


def _rule(step: dict[str, Any]) -> str:
    match step:
        case {"type": "ByteLevel", "add_prefix_space": False, "use_regex": words}:
            return "gpt-2 words" if words else "bytes"
        case {"type": "Digits", "individual_digits": True}:
            return "single digits"
        case {"type": "Split", "behavior": "Isolated", "invert": False, "pattern": {"Regex": str(pattern)}}:
            return pattern
    return "unknown"
