"""The stream decoders, on streams that are cut anywhere or have lost a field."""

import asyncio
import json
from contextlib import suppress
from itertools import pairwise

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from swarm_tui.domain.node import NodeError
from swarm_tui.nodes.http.chat_completions import ChatCompletions
from swarm_tui.nodes.http.errors import ServerError
from swarm_tui.nodes.http.messages import Messages
from swarm_tui.nodes.http.reading import read_reply
from swarm_tui.nodes.http.wire import Reply
from tests.agents import scenes
from tests.agents.clis import CLIS
from tests.nodes.programs import REQUEST, install, node
from tests.nodes.test_decoders import PLAYER, TRANSCRIPTS
from tests.support import provider
from tests.support.heard import Heard

TEXT = "Café 缓存 🤔\r\ndata: not an event\n\n"
JUNK = st.sampled_from([None, 1, "x", [], {}, [None], True])
WIRES = {"/v1/chat/completions": ChatCompletions(), "/v1/messages": Messages()}
with_processes = settings(
    max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
)

# Writes its output in pieces of CUT bytes, and lets each arrive alone.
CUTTER = """
whole_write = os.write
def write_in_pieces(fd, data):
    size = int(os.environ["CUT"])
    for start in range(0, len(data), size):
        whole_write(fd, data[start : start + size])
        time.sleep(0.0001)
os.write = write_in_pieces
"""


@pytest.fixture(scope="module")
def bodies():
    with (
        provider.Provider(provider.Reply([*TEXT], reasoning="Hm.")) as mock,
        httpx.Client(trust_env=False) as client,
    ):
        return {
            path: client.post(mock.url + path, json={"model": "m1", "stream": True}).content for path in WIRES
        }


def read(path, chunks):
    async def arriving():
        for chunk in chunks:
            yield chunk

    reply = Reply(Heard())
    response = httpx.Response(200, headers={"content-type": "text/event-stream"}, content=arriving())
    asyncio.run(read_reply(response, WIRES[path], reply))
    return reply.output.said, reply.output.thought, reply.completion()


def spoil(value, data):
    """Replace one value somewhere inside, in place."""
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key = data.draw(st.sampled_from(keys))
    if isinstance(value[key], dict | list) and value[key] and data.draw(st.booleans()):
        spoil(value[key], data)
    else:
        value[key] = data.draw(JUNK)


@pytest.mark.parametrize("path", WIRES)
@given(data=st.data())
def test_an_http_stream_reads_the_same_however_it_is_cut(bodies, path, data):
    body = bodies[path]
    cuts = sorted({0, len(body), *data.draw(st.lists(st.integers(0, len(body)), max_size=60))})
    assert read(path, [body[start:end] for start, end in pairwise(cuts)]) == read(path, [body])
    assert read(path, [body])[:2] == (TEXT, "Hm.")


@pytest.mark.parametrize("path", WIRES)
@given(data=st.data())
def test_an_http_stream_that_ends_early_is_a_failure_or_holds_the_whole_text(bodies, path, data):
    with suppress(NodeError):
        assert read(path, [bodies[path][: data.draw(st.integers(0, len(bodies[path])))]])[0] == TEXT


@pytest.mark.parametrize("path", WIRES)
@given(data=st.data())
def test_an_http_event_of_another_shape_is_a_failure_and_no_crash(bodies, path, data):
    lines = bodies[path].split(b"\n")
    index = data.draw(
        st.sampled_from([index for index, line in enumerate(lines) if line.startswith(b"data: {")])
    )
    spoil(event := json.loads(lines[index].removeprefix(b"data: ")), data)
    lines[index] = b"data: " + json.dumps(event).encode()
    with suppress(NodeError, ServerError):
        assert isinstance(read(path, [b"\n".join(lines)])[2].model, str | None)


def play(cli, transcript, cut):
    install(cli, CUTTER + PLAYER)
    env = {"TRANSCRIPT": str(transcript), "CUT": str(cut)}
    agent = node(agent=cli, model="mock/m1" if cli == "opencode" else None, effort="high", env=env)
    return asyncio.run(asyncio.wait_for(agent.call(REQUEST, Heard()), 60))


@pytest.mark.parametrize("cli", CLIS)
@with_processes
@given(cut=st.integers(7, 200))
@pytest.mark.slow
def test_a_clis_stream_reads_the_same_however_it_is_cut(cli, cut):
    assert play(cli, TRANSCRIPTS / f"{cli}-answer.jsonl", cut).text.strip() == scenes.ANSWER


@pytest.mark.parametrize("cli", sorted(CLIS.keys() - {"llm"}))  # which prints no events
@settings(with_processes, max_examples=15)
@given(data=st.data())
@pytest.mark.slow
def test_a_clis_event_of_another_shape_is_a_failure_and_no_crash(cli, tmp_path, data):
    *lines, last = map(json.loads, (TRANSCRIPTS / f"{cli}-answer.jsonl").read_text().splitlines())
    # An answer to one of our requests stays whole, or the player would wait for a request that never comes.
    notices = [line["event"] for line in lines if {"method", "type"} & line.get("event", {}).keys()]
    spoil(data.draw(st.sampled_from(notices)), data)
    (tmp_path / "spoilt.jsonl").write_text("\n".join(map(json.dumps, [*lines, last | {"exit": 0}])))
    with suppress(NodeError):
        completion = play(cli, tmp_path / "spoilt.jsonl", 10**6)
        assert isinstance(completion.text, str)
        assert isinstance(completion.model, str | None)
