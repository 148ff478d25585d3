"""Runs in this process, on nodes that are functions: for hundreds of runs, or for exact timing."""

import asyncio
import inspect
import json
from pathlib import Path

from swarm_tui.config.loading import Config
from swarm_tui.domain.node import Completion, Node, NodeInfo
from swarm_tui.domain.result import result_json
from swarm_tui.engine.journal import Journal, JournalFile
from swarm_tui.engine.session import Session
from swarm_tui.launch.plan import load_protocol, plan_run
from swarm_tui.launch.run_options import RunOptions
from swarm_tui.launch.running import start_run
from swarm_tui.library.reading import read_journal
from tests.support.scripted import FAMILIES
from tests.support.scripted_node import usual_reply


class InlineNode(Node):
    """`respond(call)` returns text, an object to send as JSON, or None for the usual reply. It may raise."""

    def __init__(self, name, respond, calls, price=None, **info):
        self.info = NodeInfo(name=name, kind="inline", **{"family": FAMILIES.get(name, "unknown"), **info})
        self._respond, self._calls, self._price = respond, calls, price

    async def call(self, request, output):
        call = {key: request.env[f"SWARM_{key.upper()}"] for key in ("node", "step", "role")}
        call |= {"round": int(request.env["SWARM_ROUND"]), "prompt": request.whole}
        call |= {"seed": request.seed, "output": output}
        self._calls.append(call)
        reply = self._respond(call)
        reply = await reply if inspect.isawaitable(reply) else reply
        reply = usual_reply(call) if reply is None else reply
        output.text(reply if isinstance(reply, str) else json.dumps(reply))
        return Completion()

    def price(self, input_tokens, output_tokens):
        return None if self._price is None else self._price(input_tokens, output_tokens)


class Bench:
    """Nodes that share one `respond` and one list of calls."""

    def __init__(self, respond=lambda call: None, names=("alpha", "beta", "gamma"), **keys_by_node):
        self.calls = []
        self.nodes = {
            name: InlineNode(name, respond, self.calls, **keys_by_node.get(name, {})) for name in names
        }

    async def start(
        self, protocol="debate", options=None, question="Redis or not?", attended=False, **run_options
    ):
        protocol = load_protocol(protocol) if isinstance(protocol, str) else protocol
        config = Config(Path("config.toml"), True, self.nodes)
        plan = plan_run(protocol, question, options or {}, RunOptions(**{"seed": 1, **run_options}), config)
        return await start_run(plan, attended=attended)

    def resume(self, folder, protocol=None, attended=False, acts=(), **run_options):
        reading = read_journal(folder)
        file = JournalFile(folder / "journal.jsonl")
        file.mend(reading.sound_bytes, reading.ends_with_newline)
        protocol = protocol or load_protocol(reading.state.start.protocol)
        session = Session(Journal(file, reading.state), protocol, self.nodes.values(), attended=attended)
        session.resume(RunOptions(**run_options).over(reading.state.settings), acts, {})
        return session

    def steps(self):
        return sorted(call["step"] for call in self.calls)

    def prompts(self, step):
        return [call["prompt"] for call in self.calls if call["step"] == step]


def result_of(session):
    return result_json(session.state, "")


async def forever():
    await asyncio.Event().wait()
