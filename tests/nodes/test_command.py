import asyncio
import json
import signal
import sys

import pytest

from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import NodeError, Request
from tests.nodes.programs import REQUEST, failure, node, python, reply, until_gone
from tests.support.heard import Heard

STUBBORN_FAMILY = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
children = [subprocess.Popen(["sleep", "600"], start_new_session=apart) for apart in (False, True)]
print(os.getpid(), *(child.pid for child in children), flush=True)
time.sleep(600)
"""


async def test_the_prompt_arrives_unchanged_with_the_persona_first_and_runs_nothing(tmp_path):
    task = f"-x `touch {tmp_path}/ran` $(touch {tmp_path}/ran) '\"{{}}\n../ 世界 🙂"
    assert await reply(node(command=["cat"]), Request("Persona", task)) == f"Persona\n\n{task}"
    assert not (tmp_path / "ran").exists()


async def test_it_gets_its_step_and_keys_but_no_variable_of_a_parent_agent(monkeypatch):
    for name in ("CLAUDECODE", "CODEX_SANDBOX", "GEMINI_CLI", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "1")
    command = node(command=python("print(json.dumps(dict(os.environ)))"), env={"MINE": "2"})
    env = json.loads(await reply(command, Request("", "x", env={"SWARM_STEP": "r1/a"})))

    assert (env["SWARM_STEP"], env["MINE"], env["OPENAI_API_KEY"]) == ("r1/a", "2", "1")
    assert not env.keys() & {"CLAUDECODE", "CODEX_SANDBOX", "GEMINI_CLI"}


async def test_it_has_no_terminal_to_wait_on():
    error = await failure(node(command=python("open('/dev/tty').read()")))
    assert "/dev/tty" in str(error)


async def test_cancelling_ends_all_that_it_started_even_if_it_ignores_sigterm():
    heard = Heard()
    call = asyncio.ensure_future(node(command=python(STUBBORN_FAMILY)).call(REQUEST, heard))
    while not heard.said.endswith("\n"):
        await asyncio.sleep(0.01)
    call.cancel()

    with pytest.raises(asyncio.CancelledError):
        await call
    await until_gone(*heard.said.split())


async def test_an_answer_is_kept_although_a_child_holds_the_pipe_and_that_child_is_ended():
    child = await reply(node(command=python("print(subprocess.Popen(['sleep', '600']).pid)")))
    await until_gone(int(child))


@pytest.mark.parametrize(
    "source",
    [
        "sys.stderr.write('e' * 5_000_000); sys.stdin.read(); print('x' * 300_000)",
        "print('x' * 300_000)",
        "print('x' * 300_000, flush=True); sys.stdin.read()",
    ],
    ids=["floods stderr", "never reads", "prints before it reads"],
)
async def test_a_large_prompt_and_a_long_line_never_deadlock(source, caplog):
    assert await reply(node(command=python(source)), Request("", "p" * 3_000_000)) == "x" * 300_000 + "\n"
    assert not caplog.records


async def test_a_program_that_prints_without_end_is_ended_when_the_output_refuses_more():
    class Full(Heard):
        def text(self, chunk):
            super().text(chunk)
            if len(self.said) > 1_000_000:
                raise NodeError("over the limit", "cut_off")

    full = Full()
    with pytest.raises(NodeError, match="over the limit"):
        await node(command=python("while True: print(os.getpid())")).call(REQUEST, full)
    await until_gone(full.said.split()[0])


async def test_split_characters_are_joined_and_invalid_bytes_replaced():
    source = r"for byte in b'\xef\xbb\xbf\xe4\xb8\x96 \xff!': os.write(1, bytes([byte])); time.sleep(0.01)"
    assert await reply(node(command=python(source))) == "世 \ufffd!"


@pytest.mark.parametrize(("status", "kind"), [(1, "transient"), (127, "gone")])
async def test_a_failure_ends_with_the_tail_of_stderr(status, kind):
    error = await failure(
        node(command=python(f"sys.stderr.write('x' * 99999 + 'the end'); sys.exit({status})"))
    )
    assert (error.kind, str(error)[-7:]) == (kind, "the end")


async def test_a_missing_program_is_refused_at_preflight_and_never_retried():
    missing = node(command=["no-such-program"])
    with pytest.raises(Refused, match="no-such-program"):
        missing.check()
    assert (await failure(missing)).kind == "gone"


def test_its_price_is_the_one_in_the_config():
    assert node(command=["cat"]).price(1000, 100) is None
    assert node(command=["cat"], input_price=2, output_price=10).price(1000, 100) == pytest.approx(0.003)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.slow
async def test_no_node_outlives_the_app(number):
    app = f"""
import asyncio, signal
from swarm_tui.domain.node import Request
from swarm_tui.nodes.kinds import build_node
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
class Echo:
    def text(self, chunk): print(chunk, end="", flush=True)
node = build_node({{"name": "n", "command": {python(STUBBORN_FAMILY)!r}}})
asyncio.run(node.call(Request("", "x"), Echo()))
"""
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", app, stdout=-1, stderr=-3)
    pids = (await process.stdout.readline()).decode().split()
    process.send_signal(number)
    await process.wait()

    assert len(pids) == 3
    await until_gone(*pids)
