"""Handles one tool call: validates its arguments, masks keys, and turns exceptions into error replies."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple, get_type_hints

from pydantic import ValidationError

from swarm_tui.config.loading import load_config
from swarm_tui.domain.errors import Refused
from swarm_tui.mcp.arguments import Arguments
from swarm_tui.mcp.jobs import Jobs, OnBug, bug_message
from swarm_tui.mcp.tools import ACTING, READING, Tool
from swarm_tui.mcp.views import Json
from swarm_tui.text.masking import mask_tokens, mask_values, secret_values
from swarm_tui.text.nested import map_texts
from swarm_tui.text.validation import explain

TOOLS = {tool.__name__: tool for tool in (*READING, *ACTING)}


class Answer(NamedTuple):
    content: Json | str
    is_error: bool = False


def arguments_of(tool: Tool) -> type[Arguments]:
    model: type[Arguments] = get_type_hints(tool)["asked"]
    return model


async def answer(jobs: Jobs, name: str, given: Mapping[str, Any], on_bug: OnBug) -> Answer:
    content: Json | str
    try:
        content, is_error = await _call(jobs, name, given), False
    except Refused as refusal:
        content, is_error = str(refusal), True
    except Exception as error:
        on_bug(error, None)
        content, is_error = bug_message(error), True
    secrets = await asyncio.to_thread(_secrets)

    def masked(text: str) -> str:
        # A file's name can hold half a surrogate pair, which JSON cannot carry.
        return mask_tokens(mask_values(text, secrets))[0].encode(errors="replace").decode()

    return Answer(map_texts(masked, content), is_error)


async def _call(jobs: Jobs, name: str, given: Mapping[str, Any]) -> Json | str:
    model = arguments_of(TOOLS[name])
    try:
        asked = model.model_validate(given)
    except ValidationError as error:
        raise Refused(f"In the arguments of {name}, {explain(error, model.model_fields)}.") from None
    return await TOOLS[name](jobs, asked)


def _secrets() -> set[str]:
    secrets = set(secret_values(os.environ))
    with suppress(Refused):  # saved runs can be read without a config
        secrets.update(secret for node in load_config().nodes.values() for secret in node.secrets)
    return secrets
