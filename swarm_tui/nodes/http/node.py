"""The node for a `url` or a `provider`."""

import os
import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from pydantic import SecretStr

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Completion, NodeError, Output, Request
from swarm_tui.nodes.config import ConfiguredNode
from swarm_tui.nodes.http.addresses import is_loopback
from swarm_tui.nodes.http.chat_completions import ChatCompletions
from swarm_tui.nodes.http.config import HEADER_VALUE, HttpConfig
from swarm_tui.nodes.http.messages import Messages
from swarm_tui.nodes.http.providers import PROVIDERS

if TYPE_CHECKING:
    from swarm_tui.nodes.http.endpoint import Endpoint

_WIRES: dict[str, type[ChatCompletions | Messages]] = {"openai": ChatCompletions, "anthropic": Messages}
_CREDENTIAL = re.compile(r"key|token|secret|password|auth|cookie|sig", re.IGNORECASE)


class HttpNode(ConfiguredNode[HttpConfig]):
    Config = HttpConfig
    kind = "http"

    def __init__(self, config: HttpConfig) -> None:
        preset = PROVIDERS.get(config.provider or "")
        self._url = config.url or (preset.url if preset else "")
        self._format = config.format or (preset.format if preset else "openai")
        self._key_env = config.api_key_env or (preset.key_env if preset else None)
        self._key = SecretStr({**os.environ, **config.env}.get(self._key_env or "", "").strip())
        self._endpoint: Endpoint | None = None
        keyless = not self._key_env and not any(map(_CREDENTIAL.search, config.headers))
        own_server = preset.key_env is None if preset else keyless and is_loopback(self._url)
        free = own_server if config.input_price is None else not (config.input_price or config.output_price)
        super().__init__(config, "free" if free else "metered")

    def check(self) -> None:
        key = self._key.get_secret_value()
        if self._key_env and not key:
            raise Refused(
                f"Node {self.info.name!r} needs a key in {self._key_env}, which is not set; "
                "export it, or seat another node."
            )
        if not HEADER_VALUE.fullmatch(key):
            raise Refused(
                f"The key in {self._key_env}, for node {self.info.name!r}, has a character that no key has; "
                "copy it again."
            )

    async def call(self, request: Request, output: Output) -> Completion:
        self._endpoint = self._endpoint or self._connect()
        return await self._endpoint.ask(request, output)

    async def close(self) -> None:
        endpoint, self._endpoint = self._endpoint, None
        if endpoint:
            await endpoint.close()

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        config = self.config
        if config.input_price is not None or self.info.billing == "free":
            return super().price(input_tokens, output_tokens)
        from swarm_tui.nodes.prices import price_of

        return price_of(config.model, input_tokens, output_tokens, config.provider)

    @property
    def secrets(self) -> tuple[str, ...]:
        url = urlsplit(self._url)
        named = [*self._headers.items(), *parse_qsl(url.query)]
        # Without a scheme such as "Bearer", since a server echoes the key alone.
        given = [value.rpartition(" ")[2] for name, value in named if _CREDENTIAL.search(name)]
        return tuple(filter(None, (self._key.get_secret_value(), url.password, *given, *super().secrets)))

    @property
    def _headers(self) -> dict[str, str]:
        return {name: value.get_secret_value().strip() for name, value in self.config.headers.items()}

    def _connect(self) -> "Endpoint":
        from swarm_tui.nodes.http.endpoint import Endpoint

        try:
            self.check()
        except Refused as refusal:
            raise NodeError(str(refusal), "permanent") from None
        config = self.config
        wire = _WIRES[self._format](config.model, config.effort, config.max_tokens, config.provider)
        return Endpoint(self._url, wire, self._key.get_secret_value(), self._key_env, self._headers)
