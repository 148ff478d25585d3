"""Ollama: the real one where it is installed in .cache/ollama, and its address and errors everywhere."""

import json
import os
import socket
import subprocess
from pathlib import Path

import gguf
import httpx
import pytest

from swarm_tui.config.discovery import discover
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Request
from swarm_tui.host.paths import config_file
from swarm_tui.nodes.http.providers import provider_url
from tests.nodes.programs import failure, node, reply
from tests.support.provider import Provider, Reply
from tests.support.scripted import swarm_tui, wait_until

OLLAMA = Path(__file__).parents[2] / ".cache" / "ollama" / "bin" / "ollama"
SENTENCE = "The cache holds sessions for a day, and then it drops them. "  # 14 tokens
MODELS = {
    "nomic:latest": {"capabilities": ["embedding"]},
    "smollm2:135m": {"capabilities": ["completion"], "model_info": {"llama.context_length": 32768}},
}


def lines(*events):
    body = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
    return Reply(body=body, headers={"Content-Type": "application/x-ndjson"})


def mock_ollama(chat=None):
    def show(sent):
        shown = MODELS.get(sent.json["model"])
        return Reply(body=shown) if shown else Reply(status=404)

    routes = {
        "/api/version": lambda _: Reply(body={"version": "0.24.0"}),
        "/api/show": show,
        "/api/chat": chat,
    }
    return Provider(models=list(MODELS), routes=routes)


async def prepared(server, **table):
    ollama = node(**{"url": f"{server.url}/v1", "model": "smollm2:135m", **table})
    await ollama.prepare(lambda _: None)
    return ollama


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":9000", "http://127.0.0.1:9000/v1"),
        ("gpu-box", "http://gpu-box:11434/v1"),
        ("[::]:9000", "http://[::1]:9000/v1"),
        ("https://gpu-box/ollama/", "https://gpu-box/ollama/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert provider_url("ollama") == url


async def test_discovery_passes_over_a_model_that_only_embeds(monkeypatch):
    with mock_ollama() as server:
        monkeypatch.setenv("SWARM_TUI_LOCAL_SERVERS", f"ollama={server.url}")
        assert [found.table["model"] for found in await discover()] == ["smollm2:135m"]


@pytest.mark.parametrize(
    ("model", "cure"), [("smollm2", "smollm2:135m"), ("nomic:latest", "not a chat model")]
)
async def test_a_model_that_cannot_answer_is_refused_before_any_call(model, cure):
    with mock_ollama() as server, pytest.raises(Refused, match=cure):
        await prepared(server, model=model)


async def test_the_window_grows_until_the_prompt_fits_and_no_further_than_the_models():
    def chat(sent):
        if sent.json["options"]["num_ctx"] < int(sent.json["messages"][-1]["content"]):
            return Reply(status=400, body={"error": "the input length exceeds the context length"})
        return lines(
            {"message": {"content": "a\u2028b"}, "done": False}, {"done": True, "done_reason": "stop"}
        )

    with mock_ollama(chat) as server:
        ollama = await prepared(server)
        assert (ollama.info.context_window, ollama.server_concurrency) == (32768, 1)
        assert await reply(ollama, Request("", "9000")) == "a\u2028b"
        assert "less context" in str(await failure(ollama, Request("", "40000")))
        await ollama.close()
    chats = [sent.json for sent in server.other_requests if sent.path == "/api/chat"]
    assert [sent["options"]["num_ctx"] for sent in chats] == [8192, 16384, 16384, 32768]
    assert not any(sent["truncate"] or sent["shift"] for sent in chats)


@pytest.mark.parametrize("ending", [[], [{"done": True, "done_reason": "length"}]])
async def test_a_reply_that_ollama_did_not_finish_is_cut_off(ending):
    with mock_ollama(lambda _: lines({"message": {"content": "Half"}, "done": False}, *ending)) as server:
        ollama = await prepared(server)
        assert (await failure(ollama)).kind == "cut_off"
        await ollama.close()


def write_first_layer(source, target, window):
    """A model that talks nonsense, but reads a long prompt thirty times as fast."""
    reader, writer = gguf.GGUFReader(source), gguf.GGUFWriter(target, "llama")
    changed = {"llama.block_count": 1, "llama.context_length": window}
    for name, field in reader.fields.items():
        if not name.startswith("GGUF.") and name != "general.architecture":
            writer.add_key_value(name, changed.get(name, field.contents()), *field.types)
    for tensor in reader.tensors:
        if tensor.name.startswith("blk.0.") or not tensor.name.startswith("blk."):
            writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
async def real_ollama(home, monkeypatch):
    if not OLLAMA.exists():
        pytest.skip("Ollama is not installed; tests/README.md says how to put it in .cache/ollama")
    embedded = node(gguf="smollm2-135m")
    await embedded.prepare(lambda _: None)  # downloads it if need be
    await embedded.close()
    whole = Path(os.environ["SWARM_TUI_CACHE"], "models", "smollm2-135m.gguf")
    write_first_layer(whole, home / "thin.gguf", window=32768)
    with socket.create_server(("127.0.0.1", 0)) as holder:
        host = f"127.0.0.1:{holder.getsockname()[1]}"
    monkeypatch.setenv("SWARM_TUI_LOCAL_SERVERS", f"ollama=http://{host}")
    monkeypatch.setenv("OLLAMA_HOST", host)
    env = {"HOME": str(home), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}

    def ollama(*arguments):
        return subprocess.run([OLLAMA, *arguments], env=env, cwd=home, capture_output=True).returncode == 0

    with subprocess.Popen(
        [OLLAMA, "serve"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_until(lambda: ollama("list"))
            for name, file in (("thin", home / "thin.gguf"), ("smollm2:135m", whole)):
                (home / "Modelfile").write_text(f"FROM {file}\nPARAMETER num_thread 1")
                assert ollama("create", name, "-f", "Modelfile")
            yield host
        finally:
            server.terminate()


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_the_real_ollama_reads_a_whole_prompt_for_five_seats_or_is_refused_beforehand(real_ollama):
    assert swarm_tui("init", "--yes").status == 0
    Path("long.md").write_text(SENTENCE * 650)
    refused = swarm_tui("debate", "Redis?", "-c", "long.md", "--allow-one-family")
    assert refused.status == 2 and "window of 8,192; attach less" in refused.stderr

    table = '[[node]]\nname = "{}"\nprovider = "ollama"\nmodel = "thin"\nmax_tokens = 5\n'
    config_file().write_text("".join(map(table.format, "abcde")))
    done = swarm_tui("debate", "Redis?", "-c", "long.md", "-a", "a,b,c,d,e", "--allow-one-family", "--json")
    result = done.result

    # Every call read the whole prompt. Its nonsense may stop for length, but nothing else fails.
    assert result["calls"] >= 5 and result["usage"]["input_tokens"] > result["calls"] * 9000
    assert all("max_tokens" in each["error"] for each in result["failures"]), result["failures"]
    [loaded] = httpx.get(f"http://{real_ollama}/api/ps", trust_env=False).json()["models"]
    assert loaded["context_length"] == 16384
