"""A run without the text of its attached files. Their names stay."""

import re
from collections.abc import Sequence

from swarm_tui.domain.events import CallEnded, Event, RunStarted, Steered
from swarm_tui.domain.fold import fold
from swarm_tui.domain.prompt import quoted
from swarm_tui.domain.setup import ContextFile
from swarm_tui.domain.state import State

LEFT_OUT = "[left out of the export]"

# A prompt may hold a file with a secret masked in it, which is then no longer the text that we know.
_FILE_BLOCK = re.compile(
    r'^<(file(?:-[0-9a-f]{8})*)( name="[^"\n]*")>\n.*?\n</\1>$', re.DOTALL | re.MULTILINE
)


def without_context(state: State) -> State:
    """What a model chose to quote from a file is part of its reply, and stays."""
    attached = (file for event in state.events if isinstance(event, Steered) for file in event.act.files)
    files = [*state.start.setup.context, *attached]
    if not files:
        return state
    blocks = {quoted("file", file.text, file.name): quoted("file", LEFT_OUT, file.name) for file in files}
    return fold(_redacted(event, blocks) for event in state.events)


def _redacted(event: Event, blocks: dict[str, str]) -> Event:
    if isinstance(event, RunStarted):
        setup = event.setup.model_copy(update={"context": _emptied(event.setup.context), "material": None})
        return event.model_copy(update={"setup": setup})
    if isinstance(event, Steered):
        return event.model_copy(
            update={"act": event.act.model_copy(update={"files": _emptied(event.act.files)})}
        )
    if isinstance(event, CallEnded):
        prompt = event.prompt
        for block, emptied in blocks.items():
            prompt = prompt.replace(block, emptied)
        return event.model_copy(update={"prompt": _FILE_BLOCK.sub(rf"<\1\2>\n{LEFT_OUT}\n</\1>", prompt)})
    return event


def _emptied(files: Sequence[ContextFile]) -> tuple[ContextFile, ...]:
    return tuple(file.model_copy(update={"text": LEFT_OUT}) for file in files)
