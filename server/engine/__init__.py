"""Tensor work for Unlost. It does not know what a task, a view or a grade is."""


class Refusal(Exception):
    """A request that cannot be served. The message gives a user the cause and the remedy."""
