"""Errors that the user can act on."""


class Refused(Exception):
    """Bad usage, config or preflight. Its message is one sentence with the cause and the cure."""
