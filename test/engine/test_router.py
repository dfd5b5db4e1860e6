"""The router between a caller and three ranks, which the tests play."""

from itertools import count

import pytest

from engine.ranks.router import Router


class Bench:
    def __init__(self):
        self.ranks, self.answers, self._ids = [[], [], []], [], count()
        self.router = Router([rank.append for rank in self.ranks], self.answers.append)

    def ask(self, method, **params):
        """Returns what each rank was sent, for those that were sent anything."""
        self.router.ask({"id": next(self._ids), "method": method, "params": params})
        return {number: rank.pop() for number, rank in enumerate(self.ranks) if rank}

    def reply(self, sent, result_of):
        for rank, message in reversed(sent.items()):
            self.router.hear(rank, {"id": message["id"], "result": result_of(rank, message["params"])})


@pytest.fixture
def bench():
    return Bench()


def chat(*texts):
    return [{"content": text} for text in texts]


def test_a_rollout_and_its_pauses_go_to_one_rank_whatever_the_load(bench):
    for conversation in [4, 1, 4, 3]:
        assert list(bench.ask("generate", messages=chat("a"), conversation=conversation)) == [
            conversation % 3
        ]
        assert list(bench.ask("proceed", conversation=conversation)) == [conversation % 3]


def test_an_evaluation_spreads_its_chats_and_keeps_each_with_its_cache(bench):
    sent = [bench.ask("generate", messages=chat("same")) for _ in range(3)]
    assert [list(each) for each in sent] == [[0], [1], [2]]
    for each in sent:
        bench.reply(each, lambda rank, _: {"text": f" reply {rank}\n"})
    assert list(bench.ask("generate", messages=chat("same", "reply 2", "more"))) == [2]
    assert list(bench.ask("$/cancelRequest", id=3)) == [2]


def test_an_update_is_shared_by_length_and_answered_in_order(bench):
    lengths = [10, 60, 30, 20, 30, 30]
    for handle, length in enumerate(lengths):
        bench.router.hear(
            0, {"method": "kept", "params": {"handle": handle, "exchange": ([0], [0] * length)}}
        )
    sent = bench.ask("training/distil", dialogues=[[{"handle": at}] for at in range(6)], teacher="average")
    shares = [sum(len(reply) for _, (_, reply) in message["params"]["kept"]) for message in sent.values()]
    assert shares == [60, 60, 60]
    bench.reply(sent, lambda _, params: [[lesson["handle"]] for (lesson,) in params["dialogues"]])
    assert [answer["result"] for answer in bench.answers] == [[[at] for at in range(6)]]

    sent = bench.ask("training/distil", dialogues=[[{"handle": 0}], [{"handle": 1}]], teacher="average")
    bench.reply(sent, lambda rank, _: None if rank else [[]])
    assert bench.answers[-1]["result"] is None


def test_one_rank_fails_a_call_without_waiting_for_the_others(bench):
    sent = bench.ask("training/step", learningRate=1, ema=1)
    bench.router.hear(2, {"id": sent.pop(2)["id"], "error": {"code": 1, "message": "No memory."}})
    assert [answer["error"]["message"] for answer in bench.answers] == ["Rank 2: No memory."]
    bench.reply(sent, lambda *_: True)
    assert len(bench.answers) == 1


def test_loading_gives_the_smallest_context_and_refuses_a_rank_without_a_gpu(bench):
    bench.reply(bench.ask("load"), lambda rank, _: {"device": "cuda", "context": 100 - rank})
    assert bench.answers[-1]["result"] == {"device": "cuda", "context": 98, "ranks": 3}
    bench.reply(bench.ask("load"), lambda rank, _: {"device": "cpu" if rank == 2 else "cuda", "context": 1})
    assert "Rank 2 is on cpu" in bench.answers[-1]["error"]["message"]
