"""Getting a model onto the disk, from a hub of our own on loopback."""

import asyncio
import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gguf
import numpy as np
import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.nodes.embedded.download import download
from swarm_tui.nodes.embedded.sources import source_of
from swarm_tui.nodes.kinds import build_node

NAME, ADDRESS = "acme/tiny:tiny.gguf", "/acme/tiny/resolve/main/tiny.gguf"
BYTES = b"GGUF" + bytes(3 * 2**20)


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        data = self.server.files.get(self.path)
        self.send_response(403 if data is None else 200)
        self.send_header("Content-Length", str(self.server.claimed_size or len(data or b"")))
        self.send_header("ETag", '"abc"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return data

    def do_GET(self):
        if data := self.do_HEAD():
            self.server.sent.append(self.path)
            with suppress(ConnectionError):
                self.wfile.write(data[:-1])
                self.server.may_finish.wait()
                self.wfile.write(data[-1:])


@pytest.fixture
def models(monkeypatch, home):
    monkeypatch.setenv("SWARM_TUI_CACHE", str(home / "cache"))
    return home / "cache" / "models"


@pytest.fixture
def hub(monkeypatch, models):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.sent, server.claimed_size = {ADDRESS: BYTES}, [], None
        server.may_finish = threading.Event()
        server.may_finish.set()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.may_finish.set()
        server.shutdown()


def node(value):
    return build_node({"name": "n", "gguf": value})


def kept(models):
    return [path.name for path in models.rglob("*") if path.is_file() and path.suffix != ".lock"]


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


async def refusal(value):
    with pytest.raises(Refused) as caught:
        await node(value).prepare(lambda progress: None)
    assert "\n" not in str(caught.value)
    return str(caught.value)


async def test_two_at_once_download_once_with_progress_in_bytes_and_in_silence(hub, models, capfd):
    hub.may_finish.clear()
    seen = []
    assert node(NAME).needs_download
    both = asyncio.gather(*(download(source_of(NAME), seen.append) for _ in range(2)))
    await until(lambda: any("Waiting for another" in progress.label for progress in seen))
    hub.may_finish.set()
    await both
    done = [progress.done for progress in seen if progress.total == len(BYTES)]
    assert done[0] < done[1] < done[-1] == len(BYTES)
    assert (hub.sent, kept(models), capfd.readouterr()) == ([ADDRESS], ["tiny.gguf"], ("", ""))
    assert source_of(NAME).path.read_bytes() == BYTES
    assert not node(NAME).needs_download


async def test_a_cancelled_download_leaves_nothing(hub, models):
    hub.may_finish.clear()
    seen = []
    task = asyncio.create_task(node(NAME).prepare(seen.append))
    await until(lambda: any(progress.done for progress in seen))
    task.cancel()
    await asyncio.wait([task])
    assert node(NAME).needs_download
    assert kept(models) == []


async def test_a_refused_gguf_is_made_from_the_checkpoint_which_is_then_deleted(hub, models):
    rows = np.repeat(np.arange(1, 33, dtype=np.float32), 32).reshape(32, 32)
    index = {
        "model.layers.0.self_attn.q_proj.weight": {
            "dtype": "BF16",
            "shape": [32, 32],
            "data_offsets": [0, 2048],
        }
    }
    header = json.dumps(index).encode()
    ones = "num_hidden_layers vocab_size max_position_embeddings intermediate_size rope_theta"
    config = {"hidden_size": 32, "num_attention_heads": 8, "num_key_value_heads": 8, "rms_norm_eps": 1e-5}
    config |= {"bos_token_id": 0, "eos_token_id": 0}
    files = {
        "config.json": json.dumps(config | dict.fromkeys(ones.split(), 1)).encode(),
        "tokenizer.json": b'{"model": {"vocab": {"a": 0}, "merges": [["a", "a"]]}, "added_tokens": []}',
        "tokenizer_config.json": b'{"chat_template": "x"}',
        "model.safetensors": len(header).to_bytes(8, "little") + header + rows.view("<u2")[:, 1::2].tobytes(),
    }
    hub.files = {f"/HuggingFaceTB/SmolLM2-360M-Instruct/resolve/main/{name}": files[name] for name in files}
    await download(source_of("smollm2-360m"), lambda progress: None)
    assert kept(models) == ["smollm2-360m.gguf"]
    [tensor] = gguf.GGUFReader(models / "smollm2-360m.gguf").tensors
    assert tensor.name == "blk.0.attn_q.weight"
    assert gguf.dequantize(tensor.data, tensor.tensor_type)[:8, 0].round().tolist() == [
        1,
        3,
        2,
        4,
        5,
        7,
        6,
        8,
    ]


async def test_no_network_is_one_sentence(models, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert "check the network" in await refusal("smollm2-1.7b")


async def test_a_file_that_the_hub_lacks_is_refused(hub):
    assert "does not serve other (HTTP 403" in await refusal("acme/tiny:other.gguf")


async def test_a_model_too_large_for_the_disk_is_refused_before_it_is_downloaded(hub):
    hub.claimed_size = 10**17
    assert "no room" in await refusal(NAME)
    assert hub.sent == []


async def test_a_sign_in_page_is_not_kept_as_a_model(hub, models):
    hub.files[ADDRESS] = b"<html>Sign in</html>"
    assert "no GGUF file" in await refusal(NAME)
    assert kept(models) == []


async def test_a_cache_that_cannot_be_written_is_refused(hub, home):
    (home / "cache").write_text("a file")
    assert "Cannot write" in await refusal(NAME)


async def test_a_model_on_disk_is_loaded_without_the_hub_and_refused_if_broken(hub):
    path = source_of(NAME).path
    path.parent.mkdir(parents=True)
    path.write_bytes(b"GGUF broken")
    assert f"Cannot load {path}" in await refusal(NAME)
    assert hub.sent == []


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("smolm2-135m", "did you mean 'smollm2-135m'"),
        ("~/missing.gguf", "no model or file"),
        ("acme/tiny:../../up.gguf", "no model or file"),
        ("~", "Is a directory"),
        ("~/notes.gguf", "not a GGUF model"),
    ],
)
def test_check_refuses_what_is_no_model(models, home, value, words):
    (home / "notes.gguf").write_text("notes")
    with pytest.raises(Refused, match=words):
        node(value).check()


def test_a_built_in_model_is_free_and_small_before_it_is_there(models):
    info = node("SmolLM2-1.7B").info
    assert (info.billing, info.small, info.family, info.context_window) == ("free", True, "huggingface", 8192)
