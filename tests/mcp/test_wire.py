"""What the SDK's client would never send, and the ways in which a server ends."""

import json
import signal
import subprocess
import sys

import pytest

from swarm_tui.library.folders import find_run
from swarm_tui.library.reading import read_journal
from tests.support.scripted import COMMAND, crash_logs, is_gone, wait_until

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def send(server, message):
    line = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(line + b"\n")


def exchange(server, message):
    send(server, message)
    return json.loads(server.stdout.readline())


def call(number, tool, **arguments):
    return {"id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


@pytest.fixture
def server(panel):
    with subprocess.Popen(
        [*COMMAND, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as server:
        try:
            assert "result" in exchange(server, {"id": 0, "method": "initialize", "params": HELLO})
            send(server, {"method": "notifications/initialized"})
            yield server
        finally:
            server.kill()


def test_a_malformed_line_gets_an_error_and_the_next_is_answered(server):
    for line in (b'{"id": 1, "method"', b"\xff\xfe"):
        assert "not JSON" in exchange(server, line)["error"]["message"]
    send(server, b"")
    assert exchange(server, {"id": 1, "method": 5})["error"]["code"] == -32600
    assert exchange(server, {"id": 2, "method": "no/such"})["error"]["code"] == -32601
    assert exchange(server, {"id": 3, "method": "tools/call", "params": {}})["error"]["code"] == -32602
    tools = {
        each["name"]: each for each in exchange(server, {"id": 4, "method": "tools/list"})["result"]["tools"]
    }
    assert tools["start_run"]["inputSchema"]["required"] == ["protocol"]
    assert tools["poll_run"]["annotations"]["readOnlyHint"]
    assert not tools["start_run"]["annotations"]["readOnlyHint"]


@pytest.mark.parametrize("ending", ["input closed", "output closed", "terminated"])
@pytest.mark.slow
def test_a_server_that_ends_leaves_its_runs_resumable_and_no_node_behind(panel, server, ending):
    panel.script({"wait_for": "never"})
    exchange(server, call(1, "start_run", protocol="debate", question="Why?"))
    wait_until(lambda: len(panel.calls()) == 3)
    send(server, call(2, "poll_run", run="1", wait=50))
    if ending == "terminated":
        server.send_signal(signal.SIGTERM)
    elif ending == "input closed":
        server.stdin.close()
    else:
        server.stdout.close()
        send(server, {"id": 3, "method": "ping"})
    assert server.wait() == (130 if ending == "terminated" else 0), crash_logs()
    ended = read_journal(find_run("1")).state.ended
    assert (ended.status, ended.final) == ("interrupted", False)
    wait_until(lambda: all(is_gone(each["pid"]) for each in panel.calls()))


def test_the_help_does_not_import_the_sdk():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "mcp", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "[mcp]" in done.stdout and "mcp_types" not in done.stderr
