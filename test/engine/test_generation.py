import json
from collections import Counter
from random import Random

import pytest
import torch
from transformers import TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

from engine import Refusal, guessing, scheduler, scoring
from engine.chat import Chat
from engine.generation import Generation
from engine.grammar import Grammar, Grammars
from engine.layout import Group
from engine.model import Model
from engine.sampling import Sampling, sample
from engine.scoring import log_probabilities, reply_states
from tiny import (
    FAMILIES,
    GREEDY,
    VOCABULARY,
    complete,
    plain,
    plain_log_probabilities,
    save_tiny,
    scheduler_for,
    smollm,
)


def random_tokens(random, length):
    return [random.randrange(3, VOCABULARY) for _ in range(length)]


@pytest.fixture
def tiny(tmp_path):
    return Model(save_tiny("llama", tmp_path), torch.float32)


@pytest.fixture
def sampled_from(monkeypatch):
    """Every distribution that the scheduler sampled from, which came through the cache."""
    rows = []

    def recording(logits, *rest):
        rows.extend(logits.log_softmax(-1).cpu())
        return sample(logits, *rest)

    monkeypatch.setattr(scheduler, "sample", recording)
    return rows


def assert_like_transformers(model, reference, prompts, replies, sampled_from):
    cached = torch.stack(sampled_from)
    states = reply_states(model, list(zip(prompts, replies, strict=True)))
    for prompt, reply, hidden in zip(prompts, replies, states, strict=True):
        expected = plain_log_probabilities(reference, prompt, reply)
        assert reply == expected.argmax(-1).tolist()
        assert torch.cdist(expected, cached, p=torch.inf).min(-1).values.max() < 5e-4
        scored = log_probabilities(model, hidden, reply).cpu()
        torch.testing.assert_close(scored, expected.max(-1).values, atol=1e-4, rtol=0)
    sampled_from.clear()


@pytest.mark.parametrize("family", FAMILIES)
def test_tiny_models_match_transformers_over_several_turns(family, tmp_path, sampled_from):
    folder = save_tiny(family, tmp_path)
    model, reference, random = Model(folder, torch.float32), plain(folder), Random(1)
    engine = scheduler_for(model)
    shared = random_tokens(random, 11)
    prompts = [shared + random_tokens(random, length) for length in (0, 1, 5, 5, 40, 600)] + [[7], shared]
    for _ in range(3):
        replies = complete(engine, prompts, 9)
        assert_like_transformers(model, reference, prompts, replies, sampled_from)
        prompts = [
            p + r + random_tokens(random, random.randint(1, 9)) for p, r in zip(prompts, replies, strict=True)
        ]


@pytest.mark.parametrize("family", FAMILIES)
def test_long_prefixes_that_are_read_once_match_transformers(family, tmp_path, sampled_from, monkeypatch):
    folder, random, shared, common = save_tiny(family, tmp_path), Random(10), set(), Group.common
    monkeypatch.setattr(
        Group, "common", lambda group, states: shared.add(group.shared) or common(group, states)
    )
    model, prefixes = Model(folder, torch.float32), [random_tokens(random, length) for length in (290, 330)]
    prompts = [prefix + random_tokens(random, length) for prefix in prefixes for length in (0, 0, 1, 3, 40)]
    replies = complete(scheduler_for(model), prompts, 4)
    assert shared == {288, 320}
    assert_like_transformers(model, plain(folder), prompts, replies, sampled_from)


def test_smollm_matches_transformers_over_several_turns(sampled_from):
    model, reference, chat = Model(smollm(), torch.float32), plain(smollm()), Chat(smollm(), None)
    engine = scheduler_for(model, end_ids=chat.end_ids)
    chats = [[], [], []]
    for turns in (["Hi", "Name three rivers, and the seas that they reach.", "Grüße! 2+2?"], ["Why?"] * 3):
        for messages, turn in zip(chats, turns, strict=True):
            messages.append({"role": "user", "content": turn})
        prompts = [chat.encode(chat.render(messages)) for messages in chats]
        assert prompts == chat.tokenizer.apply_chat_template(chats, add_generation_prompt=True)["input_ids"]
        replies = complete(engine, prompts, 12)
        assert_like_transformers(model, reference, prompts, replies, sampled_from)
        for messages, reply in zip(chats, replies, strict=True):
            messages.append({"role": "assistant", "content": chat.decode(reply)})


def test_a_prompt_is_computed_once_for_all_samples_and_turns(tiny, monkeypatch):
    monkeypatch.setattr(guessing, "MATCH_LENGTHS", ())
    computed, hidden = [], tiny.hidden
    monkeypatch.setattr(
        tiny, "hidden", lambda batch, store: computed.extend(batch.tokens) or hidden(batch, store)
    )
    engine, prompt = scheduler_for(tiny), random_tokens(Random(2), 50)

    reply, *_ = complete(engine, [prompt] * 4, 5)
    assert computed == prompt + reply[:-1]

    computed.clear()
    complete(engine, [[*prompt, *reply, 8, 9]], 1)
    assert computed == [reply[-1], 8, 9]


def test_a_later_turn_is_served_before_a_queue_can_push_its_conversation_out(tiny, monkeypatch):
    random, engine, computed, hidden = Random(9), scheduler_for(tiny, 200), [], tiny.hidden
    prompt = random_tokens(random, 80)
    reply, *_ = complete(engine, [prompt], 5)
    monkeypatch.setattr(
        tiny, "hidden", lambda batch, store: computed.extend(batch.tokens) or hidden(batch, store)
    )
    for _ in range(6):
        engine.add(Generation(random_tokens(random, 90), 5, GREEDY, 0))
    later = Generation([*prompt, *reply, 8, 9], 1, GREEDY, 0)
    engine.add(later, later_turn=True)
    engine.step()
    assert later.done
    assert computed[:3] == [reply[-1], 8, 9]


@pytest.mark.parametrize("capacity", [110, 150, 400])
def test_neither_neighbours_nor_a_tight_cache_change_a_sample(tiny, capacity):
    random, sampling = Random(3), Sampling(1, 20, 0.95)
    shared = random_tokens(random, 6)
    prompts = [shared + random_tokens(random, random.randint(0, 20)) for _ in range(16)]
    alone = [
        complete(scheduler_for(tiny), [prompt], 80, sampling, [seed])[0]
        for seed, prompt in enumerate(prompts)
    ]
    assert complete(scheduler_for(tiny, capacity), prompts, 80, sampling, range(16)) == alone
    assert len({tuple(reply) for reply in alone}) == 16


def test_running_out_of_memory_shrinks_the_batch_and_changes_no_sample(tiny, monkeypatch):
    random, sampling = Random(8), Sampling(1, 20, 0.95)
    prompts = [random_tokens(random, 20) for _ in range(12)]
    expected = complete(scheduler_for(tiny), prompts, 40, sampling, range(12))
    hidden, refused, room = tiny.hidden, [], 300

    def short_of_memory(batch, store):
        states = hidden(batch, store)
        if sum(len(span.slots) for span in batch.spans) > room:
            refused.append(batch)
            raise torch.OutOfMemoryError
        return states

    monkeypatch.setattr(tiny, "hidden", short_of_memory)
    engine = scheduler_for(tiny)
    assert complete(engine, prompts, 40, sampling, range(12)) == expected
    assert refused
    room = 10
    with pytest.raises(Refusal, match="ran out of memory for even one conversation"):
        complete(engine, prompts, 40)
    engine.reset()
    room = 10_000
    assert complete(engine, [random_tokens(random, 2000)], 1)


def test_guessing_saves_passes_and_changes_no_sample(tmp_path, monkeypatch):
    # With so few tokens, replies repeat themselves.
    model = Model(save_tiny("llama", tmp_path, vocab_size=8), torch.float32)
    passes, hidden = [], model.hidden
    monkeypatch.setattr(model, "hidden", lambda *batch: passes.append(1) or hidden(*batch))

    def replies(capacity):
        passes.clear()
        return complete(scheduler_for(model, capacity), [[3, 4]] * 4, 150, Sampling(0.5, 3, 1), range(4))

    crowded, guessed, quick = replies(300), replies(4096), len(passes)
    monkeypatch.setattr(guessing, "MATCH_LENGTHS", ())
    assert replies(4096) == guessed == crowded
    assert quick < 0.8 * len(passes)


@pytest.mark.parametrize("sampling", [Sampling(1, 20, 0.95), Sampling(0.6, 0, 0.5), Sampling(2, 3, 1)])
def test_sampling_follows_the_distribution_of_transformers(sampling):
    logits, draws = torch.randn(1, 50, generator=torch.Generator().manual_seed(4)) * 2, 4000
    warped = TemperatureLogitsWarper(float(sampling.temperature))(None, logits)
    warped = TopPLogitsWarper(sampling.top_p)(None, TopKLogitsWarper(sampling.top_k or 50)(None, warped))
    counts = Counter(sample(logits.expand(draws, -1), sampling, [(i + 0.5) / draws for i in range(draws)]))
    assert [counts[token] / draws for token in range(50)] == pytest.approx(
        warped.softmax(-1)[0].tolist(), abs=1e-3
    )


def test_even_random_weights_follow_a_schema_and_guesses_change_nothing(tmp_path, monkeypatch):
    chat = Chat(smollm(), None)
    model = Model(save_tiny("llama", tmp_path, vocab_size=len(chat.tokenizer)), torch.float32)
    grammars = Grammars(chat.tokenizer, len(chat.tokenizer), chat.end_ids)
    fields = {"verdict": {"enum": ["yes", "no"]}, "reason": {"type": "string", "maxLength": 20}}
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    def replies():
        engine = scheduler_for(model, end_ids=chat.end_ids)
        return complete(
            engine, [[5, 6]] * 6, 99, Sampling(1, 20, 1), range(6), lambda: grammars.start(schema)
        )

    guessed = replies()
    values = [json.loads(chat.decode(reply)) for reply in guessed]
    assert all(list(value) == list(fields) and value["verdict"] in ("yes", "no") for value in values)
    assert all(reply[-1] in chat.end_ids for reply in guessed)
    monkeypatch.setattr(Grammar, "vet", lambda *_: [])
    assert replies() == guessed
    with pytest.raises(Refusal, match="cannot follow this JSON Schema"):
        grammars.start({"type": "nothing"})


def test_scores_come_back_in_order_from_several_passes(tmp_path, monkeypatch):
    folder, random = save_tiny("llama", tmp_path), Random(7)
    shared = random_tokens(random, 9)
    exchanges = [(shared + random_tokens(random, 5), random_tokens(random, n)) for n in (4, 0, 30, 1, 12)]
    monkeypatch.setattr(scoring, "ROWS_PER_PASS", 40)
    scores = scoring.score(Model(folder, torch.float32), exchanges)
    for (prompt, reply), values in zip(exchanges, scores, strict=True):
        expected = plain_log_probabilities(plain(folder), prompt, reply)[range(len(reply)), reply]
        assert values == pytest.approx(expected.tolist(), abs=1e-4)


def test_tokens_are_located_as_javascript_counts():
    tokens, places = Chat(smollm(), None).located("a🦒 b\ud83e")
    assert len(tokens) == len(places)
    assert sorted(set(places)) == [(0, 1), (1, 3), (3, 5), (5, 6)]


def test_a_model_with_recurrent_layers_is_refused(tmp_path):
    with pytest.raises(Refusal, match="cannot batch the lfm2 architecture"):
        Model(save_tiny("lfm2", tmp_path, layer_types=["conv", "full_attention"]), torch.float32)


def test_a_template_without_a_system_role_gets_the_prompt_in_the_first_turn():
    chat = Chat(smollm(), None)
    chat.tokenizer.chat_template = (
        "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "[{{ m.content }}]{% endfor %}"
    )
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    assert chat.render(messages) == "[Be brief.\n\nHi]"
