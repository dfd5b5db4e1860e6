"""Messages to token ids and back, through the model's own chat template."""

from itertools import accumulate
from typing import Any

from jinja2 import TemplateError
from transformers import AutoTokenizer

from . import Refusal

Message = dict[str, str]


class Chat:
    def __init__(self, folder: str, model_end_ids: int | list[int] | None) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not self.tokenizer.chat_template:
            raise Refusal("This model has no chat template. Choose its instruction-tuned version.")
        listed = model_end_ids if isinstance(model_end_ids, list) else [model_end_ids]
        self.end_ids = frozenset(end for end in [*listed, self.tokenizer.eos_token_id] if end is not None)

    def render(self, messages: list[Message], tools: list[Any] | None = None, think: bool = False) -> str:
        try:
            return str(
                self.tokenizer.apply_chat_template(
                    messages, tools=tools, enable_thinking=think, add_generation_prompt=True, tokenize=False
                )
            )
        except (TemplateError, TypeError) as error:
            if messages[0]["role"] != "system":
                raise Refusal(f"The model's chat template refuses this conversation: {error}") from error
            # Some templates have no system role, and their makers put it in the first user turn.
            system, first, *rest = messages
            merged = {**first, "content": f"{system['content']}\n\n{first['content']}"}
            return self.render([merged, *rest], tools, think)

    def encode(self, text: str) -> list[int]:
        return list(self._tokenize(text)["input_ids"])

    def located(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The tokens, and where each starts and ends, in the UTF-16 units that JavaScript counts."""
        encoded = self._tokenize(text, return_offsets_mapping=True)
        units = [0, *accumulate(1 + (ord(character) > 0xFFFF) for character in text)]
        return encoded["input_ids"], [(units[start], units[end]) for start, end in encoded["offset_mapping"]]

    def _tokenize(self, text: str, **options: bool) -> Any:
        text = text.encode(errors="replace").decode()  # JSON can carry half of an emoji.
        return self.tokenizer(text, add_special_tokens=False, verbose=False, **options)

    def decode(self, tokens: list[int]) -> str:
        return str(
            self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        )
