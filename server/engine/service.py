"""The engine's methods. Generation is answered as replies finish; every other method at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
import transformers

from . import Refusal
from .cache import PrefixCache
from .chat import Chat, Message
from .generation import Generation
from .grammar import Grammars
from .hardware import describe, free_memory
from .model import Model
from .rpc import Channel, Json
from .sampling import Sampling
from .scheduler import Scheduler
from .scoring import Exchange, score

CACHE_SHARE_OF_FREE_MEMORY = 0.5
# A CPU gains nothing from a batch larger than this holds.
CPU_CACHE_TOKENS = 65_536


@dataclass
class Request:
    id: int
    max_tokens: int
    stream: int | None
    keep: bool
    # A template may open the reasoning itself, which the reply then only closes.
    opening: str
    streamed: int = 0


class Service:
    model: Model
    chat: Chat
    scheduler: Scheduler
    context: int

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._requests: dict[Generation, Request] = {}
        self._kept: dict[int, Exchange] = {}
        # Rounding depends on the batch, and a resumed job must sample what an unbroken one does. So each
        # kept request and each kept reply pauses the batch until the caller has sent what follows from it.
        self._pauses = 0

    @property
    def _busy(self) -> bool:
        return bool(self._requests) and not self._pauses

    @cached_property
    def _grammars(self) -> Grammars:
        return Grammars(self.chat.tokenizer, self.model.config.vocab_size, self.chat.end_ids)

    def run(self) -> None:
        while True:
            for message in self._channel.receive(wait=not self._busy):
                self._dispatch(message.get("id", -1), message["method"], message["params"])
            if self._busy:
                self._advance()

    def _dispatch(self, request_id: int, method: str, params: Json) -> None:
        try:
            if method == "$/cancelRequest":
                self._cancel(params["id"])
            elif method == "proceed":
                self._pauses -= 1
            elif method == "generate":
                self._begin(request_id, **params)
            else:
                part, _, name = method.rpartition("/")
                owner = self.training if part == "training" else self
                self._channel.answer(request_id, getattr(owner, name)(**params))
        except Exception as error:
            self._channel.fail(request_id, error)

    def hardware(self, storedInFloat32: bool) -> object:
        return describe(storedInFloat32)

    def load(
        self, folder: str, adapter: str | None = None, context: int | None = None, lora: Json | None = None
    ) -> Json:
        transformers.logging.disable_progress_bar()
        self.model = Model(folder, adapter=adapter)
        self.chat = Chat(folder, self.model.network.generation_config.eos_token_id)
        if lora:
            from .training import Training  # PEFT is slow to import, and most runs do not need it.

            self.training = Training(self.model, self.chat, self._kept, lambda: self.scheduler.reset(), lora)
        device, longest = self.model.device, self.model.config.max_position_embeddings
        capacity = int(free_memory(device) * CACHE_SHARE_OF_FREE_MEMORY) // self.model.bytes_per_token
        if device.type != "cuda":
            capacity = min(capacity, max(CPU_CACHE_TOKENS, context or 0))
        self.context = min(context or longest, longest, capacity)
        self.scheduler = Scheduler(self.model, PrefixCache(capacity), self.chat.end_ids)
        return {
            "device": device.type,
            "dtype": str(self.model.dtype).removeprefix("torch."),
            "context": self.context,
            "torch": torch.__version__,
            "transformers": transformers.__version__,
        }

    def score(self, exchanges: list[Json]) -> list[list[Json]]:
        replies = [self.chat.located(exchange["reply"]) for exchange in exchanges]
        encoded = [
            (self.chat.encode(self.chat.render(exchange["messages"])), tokens)
            for exchange, (tokens, _) in zip(exchanges, replies, strict=True)
        ]
        if any(len(prompt) + len(reply) > self.context for prompt, reply in encoded):
            raise self._overflow()
        return [
            [
                {"start": start, "end": end, "logProbability": value}
                for (start, end), value in zip(places, values, strict=True)
            ]
            for (_, places), values in zip(replies, score(self.model, encoded), strict=True)
        ]

    def export_obstacle(self, folder: str) -> str | None:
        from .export import obstacle

        return obstacle(folder)

    def plan_export(self, folder: str, adapter: str, gguf: bool, ollama: bool) -> Json:
        from .export import plan  # Most runs do not need gguf.

        return plan(folder, adapter, gguf, ollama)

    def export(
        self, folder: str, adapter: str, stream: int, merged: str | None = None, gguf: str | None = None
    ) -> None:
        from .export import write

        for fraction in write(folder, adapter, merged, gguf):
            self._channel.notify("text", {"stream": stream, "piece": str(fraction)})

    def _begin(
        self,
        request_id: int,
        messages: list[Message],
        seed: int,
        sampling: Json,
        tools: list[Any] | None = None,
        schema: Json | None = None,
        stream: int | None = None,
        conversation: int | None = None,
    ) -> None:
        keep = conversation is not None
        if keep:
            self._pauses += 1
            if not self._requests and not self._kept:
                self.scheduler.reset()  # What an evaluation left in the cache is gone after a resume.
        text = self.chat.render(messages, tools, sampling["think"])
        prompt = self.chat.encode(text)
        if len(prompt) >= self.context:
            raise self._overflow()
        opening = "<think>" if text.rstrip().endswith("<think>") else ""
        generation = Generation(
            prompt,
            min(sampling["maxTokens"], self.context - len(prompt)),
            Sampling(sampling["temperature"], sampling["topK"], sampling["topP"]),
            seed,
            # A model that must reason first cannot begin with the JSON.
            self._grammars.start(schema) if schema and not opening else None,
        )
        self._requests[generation] = Request(request_id, sampling["maxTokens"], stream, keep, opening)
        self.scheduler.add(generation, later_turn=any(each["role"] == "assistant" for each in messages))

    def _cancel(self, request_id: int) -> None:
        for generation, request in list(self._requests.items()):
            if request.id == request_id:
                self.scheduler.remove(generation)
                del self._requests[generation]
                self._channel.fail(request_id, Refusal("Cancelled."))

    def _advance(self) -> None:
        try:
            advanced = self.scheduler.step()
        except Exception as error:
            self.scheduler.reset()
            while self._requests:
                self._channel.fail(self._requests.popitem()[1].id, error)
            return
        for generation in advanced:
            request = self._requests[generation]
            if request.stream is not None:
                self._stream(generation, request)
            if generation.done:
                self._finish(generation, self._requests.pop(generation))

    def _stream(self, generation: Generation, request: Request) -> None:
        # A token may end inside a character.
        text = (request.opening + self.chat.decode(generation.reply)).rstrip("\ufffd")
        if len(text) > request.streamed:
            self._channel.notify("text", {"stream": request.stream, "piece": text[request.streamed :]})
            request.streamed = len(text)

    def _finish(self, generation: Generation, request: Request) -> None:
        reply = generation.reply
        if not generation.ended and len(reply) < request.max_tokens:
            self._channel.fail(request.id, self._overflow())
            return
        answer = {
            "text": request.opening + self.chat.decode(reply[:-1] if generation.ended else reply),
            "cut": not generation.ended,
            "promptTokens": generation.prompt_length,
            "replyTokens": len(reply),
        }
        if request.keep:
            self._keep(request.id, (generation.tokens[: generation.prompt_length], reply))
            answer["handle"] = request.id
            self._pauses += 1
        self._channel.answer(request.id, answer)

    def _keep(self, handle: int, exchange: Exchange) -> None:
        self._kept[handle] = exchange

    def _overflow(self) -> Refusal:
        return Refusal(
            f"Context overflow: the conversation does not fit the engine's {self.context:,} tokens. "
            "Lower the token limit of replies, or choose a larger context or a model that has one."
        )
