"""Guesses a reply's next tokens from what followed the same tokens before.

Chat replies repeat earlier ones, and checking several tokens in one pass costs little more than writing one.
A guess counts only where sampling picks that very token, so no reply changes.
"""

# A longer match is likelier to go on, so it earns a longer guess.
GUESS_FOR_MATCH = {12: 8, 6: 5, 3: 3, 2: 1}


def as_text(tokens: list[int]) -> str:
    """One character a token, for the speed of string search."""
    return "".join(map(chr, tokens))


def guess(text: str, most: int) -> list[int]:
    for match, length in GUESS_FOR_MATCH.items():
        found = text.rfind(text[-match:], 0, -1)
        if found >= 0:
            return list(map(ord, text[found + match :][: min(length, most)]))
    return []
