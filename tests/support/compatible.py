"""Compares JSON as a program written against an earlier release would read it."""


def only_keys_of(old, new):
    """`new` without the keys, at any depth, that `old` lacks. It equals `old` if keys were only added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_keys_of(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [only_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new
