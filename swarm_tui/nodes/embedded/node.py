"""The node for a `gguf`."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from swarm_tui.domain.checkup import NO_TOOLS, Checkup, ReadOnly
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Completion, NodeError, OnProgress, Output, Progress, Request
from swarm_tui.host.extras import missing_extras
from swarm_tui.nodes.config import ConfiguredNode, NodeConfig
from swarm_tui.nodes.embedded.download import download
from swarm_tui.nodes.embedded.sources import BUILT_IN, source_of
from swarm_tui.text.phrases import megabytes, suggestion

if TYPE_CHECKING:
    from swarm_tui.nodes.embedded.runtime import Runtime

_WINDOW = 8192
_SLOTS = 4
_NO_NEED = "With an agent CLI, an API key or Ollama as nodes, this is skipped: `swarm-tui init` finds them."
_OTHER_NODES = "use an agent CLI, an API key or Ollama, which `swarm-tui init` finds"
_SMALL_FILE_BYTES = 3_000_000_000  # up to about four billion weights, at four or five bits each


class EmbeddedConfig(NodeConfig):
    gguf: str = Field(pattern=r"^[^\x00]+$")
    max_tokens: int | None = Field(None, ge=1)


class EmbeddedNode(ConfiguredNode[EmbeddedConfig]):
    Config = EmbeddedConfig
    kind = "embedded"
    max_concurrency = _SLOTS

    def __init__(self, config: EmbeddedConfig) -> None:
        self._source = source_of(config.gguf)
        self._runtime: Runtime | None = None
        super().__init__(config, "free", model=self._source.name, context_window=_WINDOW, small=self._small)
        if self._source.built_in:
            self._learn(min(config.context_window or _WINDOW, _WINDOW))
        self._window = self.info.context_window or _WINDOW

    @property
    def needs_download(self) -> bool:
        return self._source.downloadable and not os.path.exists(self._source.path)

    def check(self) -> None:
        if missing := missing_extras("local"):
            raise Refused(f"The embedded model needs {missing}; run that, or {_OTHER_NODES}.")
        if self.needs_download:
            return
        path, value = self._source.path, self.config.gguf
        try:
            with open(path, "rb", opener=_without_waiting) as file:
                is_model = file.read(4) == b"GGUF"
        except FileNotFoundError:
            raise Refused(
                f"There is no model or file {value!r}{suggestion(value, BUILT_IN)}; use one of "
                f"{', '.join(BUILT_IN)}, the path of a GGUF file, or owner/repo:file.gguf."
            ) from None
        except OSError as error:
            raise Refused(f"Cannot read {path}: {error.strerror}; give the path of a GGUF file.") from None
        if not is_model:
            cure = "delete it, and it is fetched again" if self._source.downloadable else "name one that is"
            raise Refused(f"{path} is not a GGUF model; {cure}.")

    async def prepare(self, progress: OnProgress) -> None:
        self.check()
        note = _NO_NEED if self._source.built_in else ""
        try:
            if self.needs_download:
                await download(self._source, lambda step: progress(replace(step, note=note)), self.config.env)
            size = megabytes(self._source.path.stat().st_size)
            progress(Progress(f"Loading {self._source.name} ({size})", note=note))
            self._learn((await self._joined().running()).window)
        except NodeError as error:
            reason = str(error)
            raise Refused(f"{reason[0].upper()}{reason[1:]}.") from None

    async def call(self, request: Request, output: Output) -> Completion:
        if self._runtime is None:
            try:
                await self.prepare(lambda progress: output.working(progress.label))
            except Refused as refusal:
                raise NodeError(str(refusal), "permanent") from None
        request = replace(request, max_tokens=self.config.max_tokens or request.max_tokens)
        completion = await self._joined().ask(request, output)
        usage = completion.usage and completion.usage.model_copy(update={"cost_usd": 0.0})
        return Completion(usage=usage, model=self.info.model)

    def read_only_status(self) -> ReadOnly:
        return NO_TOOLS

    async def diagnose(self, checkup: Checkup) -> None:
        await super().diagnose(checkup)
        if self.needs_download:
            checkup.installed = False
            checkup.notes.append("It is downloaded by its first run, and not called until then.")

    async def close(self) -> None:
        runtime, self._runtime = self._runtime, None
        if runtime:
            await runtime.leave()

    @property
    def _small(self) -> bool:
        path = self._source.path
        return bool(self._source.built_in) or (
            os.path.isfile(path) and path.stat().st_size < _SMALL_FILE_BYTES
        )

    def _learn(self, window: int) -> None:
        self.info = self.info.model_copy(update={"context_window": window, "small": self._small})

    def _joined(self) -> "Runtime":
        from swarm_tui.nodes.embedded.runtime import Runtime
        from swarm_tui.nodes.embedded.server import Settings

        if self._runtime is None:
            env = frozenset(self.config.env.items())
            self._runtime = Runtime.join(Settings(self._source.path.resolve(), self._window, _SLOTS, env))
        return self._runtime


def _without_waiting(path: str, flags: int) -> int:
    """Opening a named pipe would otherwise wait for a writer."""
    return os.open(path, flags | os.O_NONBLOCK)
