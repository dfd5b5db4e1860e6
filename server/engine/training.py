"""The engine's training methods. Which replies to learn from, and when, is the caller's business."""

from collections.abc import Callable
from dataclasses import asdict
from math import isfinite
from typing import Any

from .chat import Chat
from .distil import Lesson, distil
from .lora import Lora, Teacher
from .model import Model
from .rpc import Json
from .scoring import Exchange


class Training:
    def __init__(
        self, model: Model, chat: Chat, kept: dict[int, Exchange], drop_cache: Callable[[], None], lora: Json
    ) -> None:
        self._model = model
        self._chat = chat
        self._kept = kept
        self._drop_cache = drop_cache
        self.lora = Lora(model, **lora)

    def distil(self, dialogues: list[list[Json]], teacher: Teacher) -> list[list[Json]] | None:
        """None means that some figure is not a number."""
        self._drop_cache()  # Activations need its memory.
        lessons = [[self._lesson(**lesson) for lesson in dialogue] for dialogue in dialogues]
        figures = [list(map(asdict, each)) for each in distil(self._model, self.lora, lessons, teacher)]
        finite = all(isfinite(value) for each in figures for one in each for value in one.values())
        return figures if finite else None

    def release(self) -> None:
        """Ends the use of every handle."""
        self._kept.clear()

    def step(self, learningRate: float, ema: float) -> bool:
        self._drop_cache()
        return self.lora.step(learningRate, ema)

    def save(self, folder: str) -> None:
        self.lora.save(folder)

    def restore(self, folder: str) -> None:
        self._drop_cache()
        self.lora.restore(folder)

    def _lesson(
        self,
        handle: int,
        reference: list[Json],
        tools: list[Json] | None = None,
        **loss: Any,
    ) -> Lesson:
        # The very tokens that were sampled: decoding and encoding again can change them.
        prompt, reply = self._kept[handle]
        return Lesson(prompt, self._chat.encode(self._chat.render(reference, tools)), reply, **loss)
