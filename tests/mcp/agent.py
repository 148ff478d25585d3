"""A coding agent's side: the SDK's client, talking to the real command."""

import json
import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.support.scripted import COMMAND


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        if result.structured_content is None:
            return result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        patience = {"wait": 50} if tool in ("start_run", "resume_run") else {}
        result = await self.client.call_tool(tool, patience | arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    async def start(self, protocol="ask", question="Redis or not?", **arguments):
        started = await self.call("start_run", protocol=protocol, question=question, wait=50, **arguments)
        return started["run"]

    async def end_of(self, run):
        while (seen := await self.call("poll_run", run=run, wait=50))["status"] in ("preparing", "running"):
            pass
        return seen

    async def finish(self, *given, **arguments):
        return await self.end_of(await self.start(*given, **arguments))

    async def resume(self, run, **arguments):
        return await self.end_of((await self.call("resume_run", run=run, wait=50, **arguments))["run"])


@asynccontextmanager
async def connected(**variables):
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=os.environ | variables)
    async with Client(server) as client:
        yield Agent(client)
