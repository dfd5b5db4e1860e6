"""Guesses a reply's next tokens from what followed the same tokens before.

Chat replies repeat earlier ones, and checking several tokens in one pass costs little more than writing one.
A guess counts only where sampling picks that very token, so no reply changes.
"""

from collections.abc import Iterator

MATCH_LENGTHS = (32, 16, 12, 8, 6, 4, 3, 2, 1)
MOST_GUESSES = 12
# The length of a match counts as much as so many trials at a place.
PRIOR_TRIALS = 2
MOST_PLACES = 100_000
LONG_MATCH = 4

# The last two tokens, and whether the match is long.
Place = tuple[str, bool]


def as_text(tokens: list[int]) -> str:
    """One character a token, for the speed of string search."""
    return "".join(map(chr, tokens))


class Guesser:
    """Learns from all replies where copying fails: after a form's `": "`, say, and not within its keys."""

    def __init__(self) -> None:
        self._record: dict[Place, tuple[int, int]] = {}

    def guess(self, text: str, least_chance: float) -> list[int]:
        """As many tokens as are all right with at least this chance."""
        guesses, chance = [], 1.0
        for token, match, place in _copy(text):
            hits, trials = self._record.get(place, (0, 0))
            # In real chats, a match of m tokens goes on for one more about m times in m + 2.
            chance *= (hits + PRIOR_TRIALS * match / (match + 2)) / (trials + PRIOR_TRIALS)
            if chance < least_chance:
                break
            guesses.append(token)
        return guesses

    def learn(self, text: str, following: list[int]) -> None:
        if len(self._record) > MOST_PLACES:
            self._record.clear()
        for written, (token, _, place) in zip(following, _copy(text), strict=False):
            hits, trials = self._record.get(place, (0, 0))
            self._record[place] = hits + (token == written), trials + 1
            if token != written:
                return


def _copy(text: str) -> Iterator[tuple[int, int, Place]]:
    """The tokens after the longest earlier match of the text's end, each with the match's length by then."""
    for match in MATCH_LENGTHS:
        found = text.rfind(text[-match:], 0, -1)
        if found >= 0:
            tail = text[-2:]
            for length, token in enumerate(text[found + match : found + match + MOST_GUESSES], match):
                yield ord(token), length, (tail, length >= LONG_MATCH)
                tail = tail[-1] + token
            return
