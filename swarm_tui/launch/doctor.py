"""Checks whether a node is installed and signed in, how it is kept read-only, and how to fix problems."""

import asyncio
import time
from collections.abc import Iterable

from swarm_tui.config.catalogs import unlisted_models
from swarm_tui.domain.checkup import Checkup, TinyCall
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Node, NodeError, Request
from swarm_tui.text.masking import mask_values, mask_well_known
from swarm_tui.text.plain import one_line

_CALL_SECONDS = 120.0
_REPLY_CHARS = 10_000
_SHOWN_CHARS = 600


async def examine(node: Node, *, call: bool = False) -> Checkup:
    info = node.info
    checkup = Checkup(info.name, info.kind, info.family, info.model, info.billing, node.read_only_status())
    try:
        if listed := await node.diagnose(checkup):
            checkup.notes += unlisted_models(listed)
        if call and not checkup.problems and checkup.installed is not False:
            await _call(node, checkup)
    except (Refused, NodeError) as error:
        checkup.problems.append(str(error))
    finally:
        await node.close()
    checkup.billing = node.info.billing
    checkup.problems = [_safe(problem, node.secrets) for problem in checkup.problems]
    return checkup


async def _call(node: Node, checkup: Checkup) -> None:
    await node.prepare(lambda _: None)
    step = {"RUN": "doctor", "PROTOCOL": "doctor", "NODE": node.info.name, "STEP": "doctor", "ROLE": "doctor"}
    env = {f"SWARM_{name}": value for name, value in {**step, "ROUND": "0"}.items()}
    seconds, began, output = node.timeout or _CALL_SECONDS, time.monotonic(), _Collected()
    request = Request("You are terse.", "Reply with the one word: OK", timeout=seconds, env=env)
    try:
        completion = await asyncio.wait_for(node.call(request, output), seconds)
    except TimeoutError:
        raise NodeError(f"A call timed out after {seconds:g} s; try its program or server by hand.") from None
    except NodeError as error:
        raise NodeError(f"A call failed: {error}") from None
    if not (reply := _safe(completion.text or output.reply, node.secrets)):
        raise NodeError("A call gave no text; try its program or server by hand.")
    model = one_line(completion.model or node.info.model or "") or None
    checkup.call = TinyCall(reply, model, round(time.monotonic() - began, 2), completion.usage)
    checkup.family = completion.family or checkup.family
    checkup.notes += (_safe(warning, node.secrets) for warning in completion.warnings)
    if checkup.needs_sign_in or checkup.billing == "metered":
        checkup.signed_in = True


def _safe(text: str, secrets: Iterable[str]) -> str:
    return one_line(mask_well_known(mask_values(one_line(text), secrets))[0], _SHOWN_CHARS)


class _Collected:
    reply = ""

    def text(self, chunk: str) -> None:
        self.reply += chunk
        if len(self.reply) > _REPLY_CHARS:
            raise NodeError(f"it gave over {_REPLY_CHARS:,} characters for one word", "cut_off")

    def reasoning(self, chunk: str) -> None:
        pass

    def working(self, detail: str = "") -> None:
        pass
