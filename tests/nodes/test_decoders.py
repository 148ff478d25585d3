"""The decoders, on what the real CLIs once printed. tests/agents/record.py makes the transcripts."""

import json
from pathlib import Path

import pytest

from tests.agents import scenes
from tests.agents.clis import CLIS
from tests.nodes.programs import REQUEST, failure, install, node
from tests.support.heard import Heard

TRANSCRIPTS = Path(__file__).parent / "transcripts"
PLAYER = """
*lines, last = map(json.loads, open(os.environ["TRANSCRIPT"], encoding="utf-8"))
asked = []
def wait_for(key, value):
    while not any(request.get(key) == value for request in asked):
        asked.append(json.loads(input()))
for line in lines:
    event = line.get("event") or {}
    if "id" in event and not {"method", "type"} & event.keys():
        wait_for("id", event["id"])
    if "agent_message_chunk" in str(event):
        wait_for("method", "session/prompt")
    os.write(1, (json.dumps(event) + "\\n" if event else line["text"]).encode())
os.write(2, last["stderr"].encode())
time.sleep(600) if last["exit"] is None else sys.exit(last["exit"])
"""


def replaying(cli, transcript):
    install(cli, PLAYER)
    model = "mock/m1" if cli == "opencode" else None
    return node(agent=cli, model=model, effort="high", env={"TRANSCRIPT": str(transcript)})


@pytest.mark.parametrize("cli", CLIS)
async def test_a_recorded_answer_gives_its_text_usage_and_model(cli):
    heard = Heard()
    completion = await replaying(cli, TRANSCRIPTS / f"{cli}-answer.jsonl").call(REQUEST, heard)

    assert heard.said.strip() == completion.text.strip() == scenes.ANSWER
    assert heard.thought == ("" if cli in ("gemini", "llm") else "Let me see.")
    if cli != "copilot":  # whose tokens are in a file
        assert (completion.usage.input_tokens, completion.usage.output_tokens) == (11, 7)
    if cli != "llm":  # as is its model
        assert completion.model == scenes.ANSWERING_MODEL.get(cli, "m2")


@pytest.mark.parametrize("fault", scenes.FAULTS)
@pytest.mark.parametrize("cli", CLIS)
async def test_a_recorded_fault_is_sorted(cli, fault):
    error = await failure(replaying(cli, TRANSCRIPTS / f"{cli}-{fault}.jsonl"))
    assert error.kind == scenes.FAULTS[fault][1]


def agy(tmp_path, *events):
    """Not recorded: these events follow its users' reports."""
    lines = [*({"event": event} for event in events), {"stderr": "", "exit": 0}]
    (tmp_path / "agy.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return replaying("agy", tmp_path / "agy.jsonl")


async def test_agys_described_format_gives_an_answer(tmp_path):
    step = {"event": "step_update", "step_update": {"step_type": "agent_response", "text_delta": "Hi"}}
    result = {"status": "SUCCESS", "response": "Hi.", "usage": {"input_tokens": 3, "output_tokens": 2}}
    heard = Heard()
    completion = await agy(tmp_path, step, {"event": "result", "result": result}).call(REQUEST, heard)

    assert (heard.said, completion.text) == ("Hi", "Hi.")
    assert (completion.usage.output_tokens, completion.usage.subscription) == (2, True)


@pytest.mark.parametrize(
    ("event", "kind"),
    [
        (
            {"event": "step_update", "step_update": {"step_type": "tool", "tool_name": "run_command"}},
            "violation",
        ),
        ({"event": "result", "result": {"status": "ERROR", "error": "Individual quota reached"}}, "limit"),
    ],
)
async def test_agy_fails_at_a_tool_or_an_error(tmp_path, event, kind):
    assert (await failure(agy(tmp_path, event))).kind == kind
