"""One server's API: its connections, and the parameters that it has turned out not to take."""

import json
import ssl
from collections.abc import Mapping
from functools import cache

import httpx

from swarm_tui.domain.node import Completion, NodeError, Output, Request
from swarm_tui.nodes.http.addresses import is_loopback, origin, with_path
from swarm_tui.nodes.http.complaints import Complaint
from swarm_tui.nodes.http.reading import read_reply
from swarm_tui.nodes.http.wire import Json, Reply, Wire

_CONNECT_SECONDS = 15.0


class Endpoint:
    def __init__(
        self,
        url: str,
        wire: Wire,
        key: str | None = None,
        key_env: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._url = url
        self._wire = wire
        self._key, self._key_env = key, key_env
        self._unwanted: set[str] = set()
        self._unwanted_schemas: list[object] = []
        self.client = _client(url)
        self.client.headers.update({"content-type": "application/json", **wire.headers(key)})
        self.client.headers.update(headers or {})

    async def ask(self, request: Request, output: Output) -> Completion:
        """A request that is rejected for an optional parameter is sent again without it."""
        without = self._unwanted | ({"schema"} if request.schema in self._unwanted_schemas else set())
        while True:
            reply = Reply(output)
            body = self._wire.body(request, without)
            try:
                await self.send(body, self._wire, reply)
            except _Rejected as rejected:
                if not (blamed := self._blamed(rejected.complaint, request, without)):
                    raise
                without |= blamed
                output.working("asking again with fewer parameters")
                continue
            self._unwanted |= without - {"schema"}
            if "schema" in without and request.schema not in self._unwanted_schemas:
                self._unwanted_schemas.append(request.schema)  # another schema may well pass
            return reply.completion()

    async def close(self) -> None:
        await self.client.aclose()

    async def send(self, body: Json, wire: Wire, reply: Reply) -> None:
        answered = False
        try:
            url = with_path(self._url, wire.path)
            async with self.client.stream("POST", url, content=json.dumps(body).encode()) as response:
                answered = True
                await read_reply(response, wire, reply)
        except Complaint as complaint:
            if not response.is_success and complaint.is_about_the_request:
                raise _Rejected(complaint, complaint.as_error(self._key_env, self._key)) from None
            error = complaint.as_error(self._key_env, self._key)
            error.usage = reply.usage
            raise error from None
        except httpx.RequestError as error:
            if not answered:
                raise self._unreachable(error) from None
            # Whether the reply was whole by then is for `reply` to say.

    def _blamed(self, complaint: Complaint, request: Request, without: set[str]) -> set[str]:
        """The parameters that the complaint names; if it names none, the schema, and then the rest."""
        sent = self._wire.body(request, without)
        used = {name for name in self._wire.optional if self._wire.body(request, without | {name}) != sent}
        named = {name for name in used if complaint.mentions(self._wire.optional[name])}
        if named:
            return named
        return used & {"schema"} or used - {"usual_limit_name", "system_role"}

    def _unreachable(self, error: httpx.RequestError) -> NodeError:
        cause = str(error).rstrip(".") or type(error).__name__
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            cure = "point SSL_CERT_FILE at the authority that signed it"
            return NodeError(f"the certificate of {origin(self._url)} is not trusted; {cure}", "permanent")
        cure = "check that the server is running" if is_loopback(self._url) else "check the network and url"
        return NodeError(f"no answer from {origin(self._url)} ({cause}); {cure}")


class _Rejected(NodeError):
    """The server would not take the request as it was written."""

    def __init__(self, complaint: Complaint, error: NodeError) -> None:
        super().__init__(str(error), error.kind)
        self.complaint = complaint


def _client(url: str) -> httpx.AsyncClient:
    local = is_loopback(url)
    # A context with no authorities trusts nobody, and saves loading them where there is no TLS.
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if local and url.startswith("http:") else _authorities()
    try:
        return httpx.AsyncClient(
            verify=trust,
            trust_env=not local,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None),
        )
    except (ImportError, ValueError, httpx.InvalidURL):
        cure = "set HTTPS_PROXY and ALL_PROXY to an http:// proxy, or unset them"
        raise NodeError(f"the proxy in the environment cannot be used; {cure}", "permanent") from None


@cache
def _authorities() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise NodeError(f"cannot load certificates ({error}); check SSL_CERT_FILE", "permanent") from None
