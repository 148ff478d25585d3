"""Prompt templates. A protocol's flow builds one prompt, and never asks how large a model is."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from importlib import import_module
from importlib.util import find_spec
from typing import ParamSpec

from swarm_tui.domain.prompt import Prompt, shortened

P = ParamSpec("P")


def template(build: Callable[P, Prompt]) -> Callable[P, Prompt]:
    """Marks a function that builds a prompt.

    If a call goes to a small model, the function of the same name in the `small.py` beside it builds the
    prompt instead, from the same arguments. Without one, a small model is only asked to be brief.
    """

    @wraps(build)
    def with_small(*args: P.args, **kwargs: P.kwargs) -> Prompt:
        prompt = build(*args, **kwargs)

        def small() -> Prompt:
            package = build.__module__.rpartition(".")[0]
            module = import_module(f"{package}.small") if package and find_spec(f"{package}.small") else None
            own: Callable[P, Prompt] | None = getattr(module, build.__name__, None)
            return own(*args, **kwargs) if own else shortened(prompt)

        return replace(prompt, small=small)

    return with_small
