"""Deals the caller's requests to the ranks, and makes one answer of theirs. It touches no tensor."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from .. import Refusal
from ..rpc import Channel, Json, Send
from ..scoring import Exchange

Merge = Callable[[dict[int, Any]], object]

# Every rank takes part in these, under the name on the right.
TOGETHER = {
    "load": "load_own",
    "training/step": "step_together",
    "training/restore": "restore_together",
    "training/release": "training/release",
}


@dataclass
class Shared:
    """A call that is answered when all of its ranks have answered."""

    ranks: int
    merge: Merge
    results: dict[int, Any] = field(default_factory=dict)


class Router:
    def __init__(self, ranks: list[Send], caller: Send) -> None:
        self._ranks = ranks
        self._forward = caller
        self._caller = Channel(caller)
        self._lock = threading.Lock()
        self._shared: dict[int, Shared] = {}
        # By request: its rank and its last message.
        self._generating: dict[int, tuple[int, str]] = {}
        self._loads = [0] * len(ranks)
        # By a chat's last message and the reply to it: the rank whose cache holds that chat.
        self._homes: dict[tuple[str, str], int] = {}
        self._kept: dict[int, Exchange] = {}

    def ask(self, message: Json) -> None:
        with self._lock:
            try:
                self._route(message, message["method"], message["params"])
            except Exception as error:
                self._caller.fail(message.get("id", -1), error)

    def hear(self, rank: int, message: Json) -> None:
        with self._lock:
            if message.get("method") == "kept":
                self._kept[message["params"]["handle"]] = message["params"]["exchange"]
            elif "method" in message:
                self._forward(message)
            elif message["id"] in self._generating:
                _, asked = self._generating.pop(message["id"])
                self._loads[rank] -= 1
                if "result" in message:
                    self._homes[asked, message["result"]["text"].strip()] = rank
                self._forward(message)
            elif message["id"] in self._shared:
                self._gather(rank, message)

    def _route(self, message: Json, method: str, params: Json) -> None:
        if method == "generate":
            rank = self._rank_for(params)
            self._generating[message["id"]] = rank, params["messages"][-1]["content"]
            self._loads[rank] += 1
            self._ranks[rank](message)
        elif method == "proceed":
            self._ranks[self._rank_for(params)](message)
        elif method == "$/cancelRequest":
            if params["id"] in self._generating:
                self._ranks[self._generating[params["id"]][0]](message)
        elif method == "training/distil":
            self._distil(message["id"], **params)
        elif method in TOGETHER:
            self._homes.clear()
            if method == "training/release":
                self._kept.clear()
            everyone = dict.fromkeys(range(len(self._ranks)), params)
            self._share(message["id"], TOGETHER[method], everyone, _facts if method == "load" else _first)
        else:
            self._share(message["id"], method, {0: params}, _first)

    def _rank_for(self, params: Json) -> int:
        # A rollout's rank must not depend on timing, or its batch and so its rounding would.
        if "conversation" in params:
            return int(params["conversation"]) % len(self._ranks)
        if len(params["messages"]) > 2:
            asked, reply = (message["content"] for message in params["messages"][-3:-1])
            if (home := self._homes.pop((asked, reply.strip()), None)) is not None:
                return home
        return self._loads.index(min(self._loads))

    def _distil(self, request_id: int, dialogues: list[list[Json]], **params: Any) -> None:
        """Any rank can learn from any dialogue, so each update is shared by length, whoever played it."""
        kept = [[(each["handle"], self._kept[each["handle"]]) for each in lessons] for lessons in dialogues]
        lengths = (max(len(prompt) + len(reply) for _, (prompt, reply) in each) for each in kept)
        hands = deal(lengths, len(self._ranks))

        def merge(results: dict[int, Any]) -> object:
            if None in results.values():
                return None
            figures = {
                at: each for rank in hands for at, each in zip(hands[rank], results[rank], strict=True)
            }
            return [figures[at] for at in range(len(dialogues))]

        shares = {
            rank: {
                "dialogues": [dialogues[at] for at in hand],
                "kept": [each for at in hand for each in kept[at]],
                **params,
            }
            for rank, hand in hands.items()
        }
        self._share(request_id, "distil_share", shares, merge)

    def _share(self, request_id: int, method: str, shares: dict[int, Json], merge: Merge) -> None:
        self._shared[request_id] = Shared(len(shares), merge)
        for rank, params in shares.items():
            self._ranks[rank]({"id": request_id, "method": method, "params": params})

    def _gather(self, rank: int, message: Json) -> None:
        request_id, call = message["id"], self._shared[message["id"]]
        if error := message.get("error"):
            # At once: the other ranks may be waiting for this one, and would never answer.
            del self._shared[request_id]
            self._forward({**message, "error": {**error, "message": f"Rank {rank}: {error['message']}"}})
            return
        call.results[rank] = message["result"]
        if len(call.results) == call.ranks:
            del self._shared[request_id]
            try:
                self._caller.answer(request_id, call.merge(call.results))
            except Exception as failure:
                self._caller.fail(request_id, failure)


def deal(lengths: Iterable[int], ranks: int) -> dict[int, list[int]]:
    """Gives the longest that is left to the rank that has least. Rank 0 always has a hand."""
    hands: dict[int, list[int]] = {0: []}
    totals = [0] * ranks
    for at, length in sorted(enumerate(lengths), key=lambda each: -each[1]):
        rank = totals.index(min(totals))
        hands.setdefault(rank, []).append(at)
        totals[rank] += length
    return hands


def _first(results: dict[int, Any]) -> object:
    return results[0]


def _facts(results: dict[int, Json]) -> Json:
    for rank, facts in results.items():
        if facts["device"] != results[0]["device"]:
            raise Refusal(
                f"Rank {rank} is on {facts['device']} and rank 0 on {results[0]['device']}. "
                "Ask for no more GPUs than each machine has."
            )
    return {
        **results[0],
        "context": min(facts["context"] for facts in results.values()),
        "ranks": len(results),
    }
