"""Checks whether a node is installed and signed in, how it is kept read-only, and how to fix problems."""

import asyncio
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from swarm_tui.config.local_servers import list_models
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Node, NodeError, Request
from swarm_tui.domain.usage import Billing, Usage
from swarm_tui.nodes.agent import adapter_folders
from swarm_tui.nodes.agent.node import AgentNode, CliConfig, CliNode
from swarm_tui.nodes.embedded import EmbeddedNode
from swarm_tui.nodes.http import HttpNode
from swarm_tui.nodes.http.addresses import is_loopback, origin
from swarm_tui.nodes.http.providers import PROVIDERS
from swarm_tui.text.masking import mask_values, mask_well_known
from swarm_tui.text.phrases import suggestion
from swarm_tui.text.plain import one_line

_SERVER_SECONDS = 10.0
_CALL_SECONDS = 120.0
_REPLY_CHARS = 10_000
_SHOWN_CHARS = 600
_ANTHROPIC_VERSION = "2023-06-01"


@dataclass(frozen=True)
class ReadOnly:
    enforced: bool
    how: str


@dataclass(frozen=True)
class TinyCall:
    reply: str
    model: str | None
    seconds: float
    usage: Usage | None


@dataclass
class Checkup:
    """The result of checking one node.

    A field is None if it does not apply, or if only a model call could tell.
    """

    name: str
    kind: str
    family: str
    model: str | None
    billing: Billing
    read_only: ReadOnly
    installed: bool | None = None
    version: str | None = None
    tried: str | None = None
    """The version of the CLI that the adapter was tested with."""
    untried: bool = False
    signed_in: bool | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    call: TinyCall | None = None


def read_only_of(node: Node) -> ReadOnly:
    if isinstance(node, CliNode):
        if node.config.args and node.adapter.enforced:
            return ReadOnly(False, f"{node.adapter.read_only}, unless its own args undo that")
        return ReadOnly(node.adapter.enforced, node.adapter.read_only)
    if isinstance(node, HttpNode | EmbeddedNode):
        return ReadOnly(True, "the model is given no tools")
    return ReadOnly(False, "up to the program")


async def examine(node: Node, *, call: bool = False) -> Checkup:
    info = node.info
    checkup = Checkup(info.name, info.kind, info.family, info.model, info.billing, read_only_of(node))
    try:
        if isinstance(node, CliNode):
            await _examine_cli(node, checkup)
        elif isinstance(node, HttpNode):
            await _examine_server(node, checkup)
        else:
            checkup.installed = False
            node.check()
            checkup.installed = not (isinstance(node, EmbeddedNode) and node.needs_download)
            if not checkup.installed:
                checkup.notes.append("It is downloaded by its first run, and not called until then.")
        if call and not checkup.problems and checkup.installed is not False:
            await _call(node, checkup)
    except (Refused, NodeError) as error:
        checkup.problems.append(str(error))
    finally:
        await node.close()
    checkup.billing = node.info.billing
    checkup.problems = [_safe(problem, node.secrets) for problem in checkup.problems]
    return checkup


async def _examine_cli(node: CliNode[CliConfig], checkup: Checkup) -> None:
    adapter, program = node.adapter, node.program(node.adapter.command)
    checkup.tried = adapter.tried or None
    checkup.untried = isinstance(node, AgentNode) and not adapter.tried
    checkup.installed = bool(program.locate())
    node.check()
    model = node.config.model
    async with node.prober() as prober:
        checkup.version, lost = await prober.version(), await prober.lost_flags()
        checkup.installed = True
        if model and await prober.lacks_model(model):
            checkup.problems.append(
                f"{adapter.title} lists no model {model!r}; mend it, or {adapter.sign_in}."
            )
    if lost and isinstance(node, AgentNode):
        file = adapter_folders()[1] / f"{node.config.agent}.toml"
        checkup.problems.append(
            f"Its help names no {', '.join(lost)}; update it, or mend its args in {file}."
        )
    try:
        await node.prepare(lambda _: None)
    finally:
        checkup.signed_in = node.signed_in


async def _examine_server(node: HttpNode, checkup: Checkup) -> None:
    config, preset = node.config, PROVIDERS.get(node.config.provider or "")
    url = config.url or (preset.url if preset else "")
    key_env = config.api_key_env or (preset.key_env if preset else None)
    key = {**os.environ, **config.env}.get(key_env or "", "").strip()
    checkup.signed_in = False if key_env and not key else None
    node.check()
    headers = {"authorization": f"Bearer {key}"} if key else {}
    if (config.format or (preset and preset.format)) == "anthropic":
        headers = {"x-api-key": key, "anthropic-version": _ANTHROPIC_VERSION}
    headers |= {name.lower(): value.get_secret_value().strip() for name, value in config.headers.items()}
    listing = await list_models(url, headers, _SERVER_SECONDS)
    models = [model.removeprefix("models/") for model in listing.models or ()]
    if listing.status is None:
        cure = "start the server" if is_loopback(url) else "check the network"
        checkup.problems.append(f"Nothing answers at {origin(url)}; {cure}, or mend this node's url.")
    elif listing.status == 401:
        checkup.signed_in = False
        cure = f"check the key in {key_env}" if key_env else "name its key's variable in api_key_env"
        checkup.problems.append(f"{origin(url)} refuses it; {cure}.")
    elif config.model and models and not any(model.startswith(config.model) for model in models):
        # Only a note, since servers also answer to aliases that they do not list.
        checkup.notes.append(
            one_line(f"It lists no model {config.model!r}{suggestion(config.model, models)}.")
        )
    if key and models and config.provider != "openrouter":  # its model list needs no key
        checkup.signed_in = True


async def _call(node: Node, checkup: Checkup) -> None:
    await node.prepare(lambda _: None)
    step = {"RUN": "doctor", "PROTOCOL": "doctor", "NODE": node.info.name, "STEP": "doctor", "ROLE": "doctor"}
    env = {f"SWARM_{name}": value for name, value in {**step, "ROUND": "0"}.items()}
    seconds, began, heard = node.timeout or _CALL_SECONDS, time.monotonic(), _Heard()
    request = Request("You are terse.", "Reply with the one word: OK", timeout=seconds, env=env)
    try:
        completion = await asyncio.wait_for(node.call(request, heard), seconds)
    except TimeoutError:
        raise NodeError(f"A call timed out after {seconds:g} s; try its program or server by hand.") from None
    except NodeError as error:
        raise NodeError(f"A call failed: {error}") from None
    if not (reply := _safe(completion.text or heard.said, node.secrets)):
        raise NodeError("A call gave no text; try its program or server by hand.")
    model = one_line(completion.model or node.info.model or "") or None
    checkup.call = TinyCall(reply, model, round(time.monotonic() - began, 2), completion.usage)
    checkup.family = completion.family or checkup.family
    if isinstance(node, CliNode) or checkup.billing == "metered":
        checkup.signed_in = True


def _safe(text: str, secrets: Iterable[str]) -> str:
    return one_line(mask_well_known(mask_values(one_line(text), secrets))[0], _SHOWN_CHARS)


class _Heard:
    said = ""

    def text(self, chunk: str) -> None:
        self.said += chunk
        if len(self.said) > _REPLY_CHARS:
            raise NodeError(f"it gave over {_REPLY_CHARS:,} characters for one word", "cut_off")

    def reasoning(self, chunk: str) -> None:
        pass

    def working(self, detail: str = "") -> None:
        pass
