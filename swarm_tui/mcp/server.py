"""Serves the tools on standard input and output until the client disconnects or a signal arrives."""

import asyncio
import json
import os
import signal
import sys
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from swarm_tui.mcp.dispatch import TOOLS, answer, arguments_of
from swarm_tui.mcp.jobs import Jobs, OnBug
from swarm_tui.mcp.tools import READING
from swarm_tui.text.phrases import suggestion

_INSTRUCTIONS = (
    "swarm-tui puts a hard question to several language models under fixed rules. Use it for a decision or "
    "a review that deserves more than one opinion. To review the current branch, call start_review alone. "
    "For the rest, call list_protocols, then start_run, then poll_run with "
    "`wait` until the run has ended, then read_report. The models see only the question and the context that "
    "you give. Where a message names a flag such as --max-calls, use the argument of that name."
)
_INTERRUPTED = 130
_LAST_WORDS_SECONDS = 1.0


async def serve(on_bug: OnBug) -> int:
    jobs, over, status = Jobs(on_bug), asyncio.Event(), 0

    def interrupt() -> None:
        nonlocal status
        status = _INTERRUPTED
        over.set()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, interrupt)
    talking = asyncio.create_task(_talk(_server(jobs, on_bug), over))
    talking.add_done_callback(lambda _: over.set())
    await over.wait()
    await jobs.close()
    if not (await asyncio.wait([talking], timeout=0 if status else _LAST_WORDS_SECONDS))[0]:
        os._exit(status)  # the SDK's reader thread cannot be stopped while the pipe is open
    try:
        talking.result()
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # the client disconnected before reading everything
    return status


def _server(jobs: Jobs, on_bug: OnBug) -> Server[Any]:
    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, TOOLS)))

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in TOOLS:  # the specification makes this a protocol error, and not a tool's
            hint = suggestion(call.name, TOOLS)
            raise MCPError(
                types.INVALID_PARAMS, f"There is no tool {call.name!r}{hint}; use one of {', '.join(TOOLS)}."
            )
        content, is_error = await answer(jobs, call.name, call.arguments or {}, on_bug)
        if isinstance(content, str):
            return types.CallToolResult(content=[types.TextContent(text=content)], is_error=is_error)
        text = types.TextContent(text=json.dumps(content, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=content)

    return Server(
        "swarm-tui",
        version=version("swarm-tui"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _described(name: str) -> types.Tool:
    tool = TOOLS[name]
    return types.Tool(
        name=name,
        description=" ".join((tool.__doc__ or "").split()),
        input_schema=arguments_of(tool).model_json_schema(),
        annotations=types.ToolAnnotations(read_only_hint=tool in READING, destructive_hint=False),
    )


async def _talk(server: Server[Any], over: asyncio.Event) -> None:
    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as group:
        # The SDK diverts the descriptor, but a plug-in's print could wait in a buffer.
        sys.stdout = sys.stderr
        send, receive = anyio.create_memory_object_stream[SessionMessage | Exception]()
        group.start_soon(server.run, receive, outgoing, server.create_initialization_options())
        try:
            async for message in incoming:
                if error := _parse_error(message):
                    await outgoing.send(
                        SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=None, error=error))
                    )
                else:
                    await send.send(message)
        finally:
            send.close()
            over.set()


def _parse_error(message: SessionMessage | Exception) -> types.ErrorData | None:
    """The SDK answers a malformed request, but ignores a line that is not JSON at all, so we answer that
    here.
    """
    if isinstance(message, ValidationError) and (first := message.errors()[0])["type"] == "json_invalid":
        try:
            json.loads(first["input"].strip() or "null")
        except json.JSONDecodeError as error:
            text = f"That line is not JSON ({error}); send one JSON-RPC message a line."
            return types.ErrorData(code=types.PARSE_ERROR, message=text)
        except (ValueError, RecursionError):
            return None
    return None
