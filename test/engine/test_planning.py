"""What the engine decides without tensors: which spans attend together, and which tokens to guess."""

from random import Random

from engine.batch import Span
from engine.grouping import rectangles
from engine.guessing import Guesser, as_text


def random_spans(random):
    """Sequences that branch off one another, as the cache's do."""
    sequences, slots = [[]], 0
    for _ in range(random.randint(1, 40)):
        parent = random.choice(sequences)
        kept = random.choice([len(parent), random.randint(0, len(parent))])
        added = random.choice([1, 2, 31, 32, 300])
        sequences.append([*parent[:kept], *range(slots, slots := slots + added)])
    return [
        Span(row, min(len(sequence), random.choice([1, 1, 3, 50])), sequence)
        for row, sequence in enumerate(sequences[1:])
    ]


def test_each_span_is_in_one_rectangle_whose_shared_keys_are_its_own():
    sharing = 0
    for seed in range(300):
        random = Random(seed)
        spans = random_spans(random)
        found = list(rectangles(spans, random.choice([1, 500, 10_000]), may_share=True))
        assert sorted(span.row for each in found for span in each.spans) == list(range(len(spans)))
        for each in found:
            assert len({tuple(span.slots[: each.shared]) for span in each.spans}) == 1
            assert all(each.shared < len(span.slots) <= each.width for span in each.spans)
            sharing += each.shared > 0
        assert not any(each.shared for each in rectangles(spans, 10_000, may_share=False))
    assert sharing > 100


def test_guesses_stop_where_copying_has_failed_before():
    reply, guesser = list(range(10, 50)), Guesser()
    text = as_text(reply + reply[:32])
    assert guesser.guess(text, 0.5)[:8] == reply[32:]
    for changed in range(100, 110):
        guesser.learn(text, [*reply[32:36], changed])
    assert guesser.guess(text, 0.5) == reply[32:36]
