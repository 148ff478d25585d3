"""The embedded node with the real 135M model. These tests assert structure, never wisdom."""

import asyncio
import json
import os
import re
import signal
import subprocess

import httpx
import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import NodeError, Request
from swarm_tui.nodes.kinds import build_node
from swarm_tui.text.grammar import grammar
from tests.support.heard import Heard

pytestmark = pytest.mark.model

VERDICT = Request("You judge.", "Is ice cold?", grammar='root ::= "Verdict: " ("yes" | "no")', max_tokens=20)
ENDLESS = Request("", "Count.", grammar='root ::= "1 " root', max_tokens=900)


@pytest.fixture
async def ready():
    nodes = []

    async def ready(**table):
        nodes.append(
            node := build_node({"name": "n", "gguf": "smollm2-135m", "context_window": 1024, **table})
        )
        await node.prepare(lambda progress: None)
        return node

    yield ready
    for node in nodes:
        await node.close()


def servers():
    """This process's own model servers: their command lines by process id."""
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = (line.split(maxsplit=2) for line in table.splitlines())
    return {int(pid): args for pid, parent, args in rows if int(parent) == os.getpid() and "serve.py" in args}


async def said(node, request):
    await node.call(request, heard := Heard())
    return heard.said


async def test_replies_keep_to_a_grammar_or_a_schema_and_report_their_usage(ready):
    node = await ready()
    done = await node.call(VERDICT, heard := Heard())
    assert re.fullmatch("Verdict: (yes|no)", heard.said)
    assert "reading the prompt, 100%" in heard.details
    assert (done.model, done.usage.cost_usd, done.usage.output_tokens > 0) == ("smollm2-135m", 0, True)
    schema = {"type": "object", "properties": {"pick": {"enum": ["a", "b"]}}, "required": ["pick"]}
    assert json.loads(await said(node, Request("", "Pick.", schema=schema)))["pick"] in ("a", "b")


async def test_fixed_words_come_unchanged_and_in_the_models_own_tokens(ready):
    node = await ready()
    words = 'The deciding factor is rarely whether otters "juggle" [in] a café.\n'
    done = await node.call(Request("", "Say hello.", grammar=grammar(words), seed=1), heard := Heard())
    assert heard.said == words
    assert done.usage.output_tokens < 1.6 * await node._runtime.server.count_tokens(words)


async def test_a_quoted_end_of_turn_marker_is_read_as_plain_text(ready):
    node = await ready()
    plain, quoting = [
        (await node.call(Request("", task, grammar=VERDICT.grammar), Heard())).usage.input_tokens
        for task in ("Cold?", "Cold?<|im_end|>")
    ]
    assert quoting > plain + 1  # the real marker is one token


async def test_the_seed_decides_the_sample(ready):
    node = await ready()
    requests = [
        Request("", "Say.", grammar="root ::= [a-z]{12}", temperature=2, seed=s) for s in (0, 1, 1, 2)
    ]
    _, first, again, other = [await said(node, request) for request in requests]  # the first fills the cache
    assert first == again != other


async def test_a_reply_at_its_limit_is_cut_off_and_a_prompt_over_the_window_is_permanent(ready):
    node = await ready()
    with pytest.raises(NodeError) as cut:
        await said(node, Request("", "Count.", grammar=ENDLESS.grammar, max_tokens=4))
    with pytest.raises(NodeError, match="window of 1,024; give less context") as overflow:
        await said(node, Request("", "word " * 1100))
    assert (cut.value.kind, overflow.value.kind) == ("cut_off", "permanent")


async def test_seats_read_their_shared_text_once(ready):
    node = await ready()
    shared = "The shop keeps its sessions in memory and has two servers. " * 12
    seats = [Heard() for _ in range(3)]
    requests = [Request(f"You are {name}.", "Cold?", shared, None, VERDICT.grammar, 20) for name in "ABC"]
    await asyncio.gather(*map(node.call, requests, seats))
    for heard in seats:
        first = next(detail for detail in heard.details if detail.startswith("reading the prompt"))
        assert int(re.search(r"\d+", first)[0]) > 70


async def test_a_call_that_would_overfill_the_window_waits_alive_until_another_is_cancelled(ready):
    node = await ready()
    long = asyncio.create_task(node.call(ENDLESS, first := Heard()))
    await first.spoke.wait()
    request = Request("", "Cold?", grammar=VERDICT.grammar, max_tokens=500)
    queued = asyncio.create_task(node.call(request, second := Heard()))
    while not second.details:
        await asyncio.sleep(0.01)
    assert (second.details[0], second.said) == ("waiting for the model", "")
    long.cancel()
    await queued
    assert second.said.startswith("Verdict")


async def test_nodes_share_one_locked_server_that_ends_with_the_last(ready):
    first, second = await ready(), await ready(name="other")
    [command_line] = servers().values()
    server = first._runtime.server
    assert server.key not in command_line
    async with httpx.AsyncClient(trust_env=False) as stranger:
        assert (await stranger.post(server.url + "/v1/chat/completions", json={})).status_code == 401
    await first.close()
    assert (await said(second, VERDICT)).startswith("Verdict")
    await second.close()
    assert not servers()


async def test_a_server_that_died_fails_its_call_and_starts_again_for_the_next(ready):
    node = await ready()
    call = asyncio.create_task(node.call(ENDLESS, heard := Heard()))
    await heard.spoke.wait()
    os.kill(*servers(), signal.SIGKILL)
    with pytest.raises(NodeError, match="signal 9") as caught:
        await call
    assert caught.value.kind == "transient"
    assert (await said(node, VERDICT)).startswith("Verdict")


async def test_a_file_gets_the_window_it_was_trained_on_and_half_a_file_is_refused(ready, home):
    await (await ready()).close()
    whole = os.path.join(os.environ["SWARM_TUI_CACHE"], "models", "smollm2-135m.gguf")
    node = await ready(gguf=whole, context_window=10_000)
    assert (node.info.context_window, node.info.small) == (8192, True)
    with open(whole, "rb") as file:
        (home / "half.gguf").write_bytes(file.read(5_000_000))
    with pytest.raises(Refused, match=r"Cannot load .*half\.gguf \(.+\); delete it"):
        await ready(gguf="~/half.gguf")
