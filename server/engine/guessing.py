"""Guesses a reply's next tokens from what followed the same tokens before.

Chat replies repeat earlier ones, and checking several tokens in one pass costs little more than writing one.
A guess counts only where sampling picks that very token, so no reply changes.
"""

MATCH_LENGTHS = (32, 16, 12, 8, 6, 4, 3, 2, 1)
MOST_GUESSES = 12


def as_text(tokens: list[int]) -> str:
    """One character a token, for the speed of string search."""
    return "".join(map(chr, tokens))


def guess(text: str, least_chance: float) -> list[int]:
    """As many tokens as are all right with at least this chance."""
    for match in MATCH_LENGTHS:
        found = text.rfind(text[-match:], 0, -1)
        if found >= 0:
            count = sum(_chance(match, more) >= least_chance for more in range(1, MOST_GUESSES + 1))
            return list(map(ord, text[found + match : found + match + count]))
    return []


def _chance(match: int, more: int) -> float:
    """In real chats, a match of m tokens goes on for one more about m times in m + 2."""
    return match * (match + 1) / ((match + more) * (match + more + 1))
