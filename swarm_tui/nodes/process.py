"""A child in its own process group: fed, read and ended without deadlocks or survivors."""

import asyncio
import codecs
import signal
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from swarm_tui import limits
from swarm_tui.domain.node import NodeError
from swarm_tui.nodes import lifeline

STDERR_TAIL_BYTES = 8192
_LONGEST_LINE = 4 * limits.REPLY_BYTES  # room for the longest reply, escaped as JSON
_GRACE_SECONDS = 1.0
_PIPE_GRACE_SECONDS = 0.1


class Child(asyncio.SubprocessProtocol):
    """A running child. Its output ends when it exits, even if a child of its own holds the pipe."""

    def __init__(self, starts_after: bytes = b"") -> None:
        """What it prints up to `starts_after` is a login shell's banner, and is dropped."""
        self.on_stderr: Callable[[], None] | None = None
        self._marker = starts_after
        self._banner: bytes | None = b"" if starts_after else None
        self._chunks: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._stderr = b""
        self._open_pipes = {1, 2}
        self._exited = asyncio.Event()
        self._drained = asyncio.Event()
        self._transport: asyncio.SubprocessTransport

    @property
    def pid(self) -> int:
        return self._transport.get_pid()

    @property
    def stderr_tail(self) -> str:
        tail = self._stderr.rpartition(self._marker)[2] if self._marker else self._stderr
        return tail.decode("utf-8", "replace").strip()

    def write(self, data: bytes, *, close: bool = False) -> None:
        """Never blocks, and never minds a child that does not read."""
        stdin = self._transport.get_pipe_transport(0)
        if isinstance(stdin, asyncio.WriteTransport) and not stdin.is_closing():
            stdin.write(data)
            if close:
                stdin.write_eof()

    async def text(self) -> AsyncIterator[str]:
        """Standard output as it comes."""
        decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        while (chunk := await self._chunks.get()) is not None:
            if text := decoder.decode(chunk):
                yield text
        if text := decoder.decode(b"", final=True):
            yield text

    async def lines(self) -> AsyncIterator[str]:
        """Standard output, a whole line at a time."""
        pieces: list[str] = []
        size = 0
        async for text in self.text():
            *ended, rest = text.split("\n")
            for piece in ended:
                yield "".join([*pieces, piece]).removesuffix("\r")
                pieces, size = [], 0
            pieces.append(rest)
            if (size := size + len(rest)) > _LONGEST_LINE:
                raise NodeError(
                    f"printed a line over the limit of {_LONGEST_LINE // limits.MIB} MiB", "cut_off"
                )
        if size:
            yield "".join(pieces)

    async def wait(self) -> int:
        """The exit status, once all its output has been read. A signal gives its negative number."""
        await self._exited.wait()
        await self._drained.wait()
        return self._transport.get_returncode() or 0

    async def end(self) -> None:
        """End it and all that it started: ask, wait a moment, then kill."""
        leader = self.pid
        groups = {leader} if self._exited.is_set() else lifeline.groups_under(leader)
        try:
            if groups := lifeline.signal_groups(groups, signal.SIGTERM):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._exited.wait(), _GRACE_SECONDS)
        finally:
            lifeline.signal_groups(groups, signal.SIGKILL)
            try:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._exited.wait(), _GRACE_SECONDS)
            finally:
                lifeline.release(leader)
                self._close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._stderr = (self._stderr + data)[-STDERR_TAIL_BYTES:]
            if self.on_stderr:
                self.on_stderr()
        elif self._banner is None:
            self._chunks.put_nowait(data)
        else:
            banner, marker, rest = (self._banner + data).partition(self._marker)
            self._banner = None if marker else banner[-len(self._marker) :]
            self._chunks.put_nowait(rest)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._open_pipes.discard(fd)
        if not self._open_pipes:
            self._finish_output()

    def process_exited(self) -> None:
        self._exited.set()
        if self._open_pipes:
            # What the child wrote is in the pipe by now. A filter such as `tee` gets a moment to pass it on.
            asyncio.get_running_loop().call_later(_PIPE_GRACE_SECONDS, self._finish_soon)

    def _finish_soon(self) -> None:
        # One more turn of the loop, in case it was stalled and has not polled the pipes since the exit.
        asyncio.get_running_loop().call_later(0.01, self._finish_output)

    def _finish_output(self) -> None:
        if not self._drained.is_set():
            self._drained.set()
            self._chunks.put_nowait(None)

    def _close(self) -> None:
        stdin = self._transport.get_pipe_transport(0)
        if isinstance(stdin, asyncio.WriteTransport) and stdin.get_write_buffer_size():
            stdin.abort()
        self._transport.close()


@asynccontextmanager
async def spawn(
    argv: Sequence[str], env: Mapping[str, str], cwd: Path | None = None, *, starts_after: bytes = b""
) -> AsyncIterator[Child]:
    """Start `argv` with no terminal. It and its children end with the block, or with this process."""
    try:
        _, child = await asyncio.get_running_loop().subprocess_exec(
            partial(Child, starts_after),
            *argv,
            env=env,
            cwd=cwd,
            start_new_session=True,
            preexec_fn=lifeline.enrolment(),
        )
    except OSError as error:
        raise NodeError(f"cannot start {argv[0]}: {error.strerror}", "gone") from None
    except ValueError:
        raise NodeError(
            f"cannot start {argv[0]}: an argument or variable is not valid", "permanent"
        ) from None
    try:
        yield child
    finally:
        await child.end()


def exit_error(status: int, stderr_tail: str) -> str:
    how = f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"
    return f"{how}: {stderr_tail}" if stderr_tail else how
