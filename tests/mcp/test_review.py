"""A coding agent that has its own branch reviewed."""

import pytest

from swarm_tui.domain.usage import estimate_tokens
from swarm_tui.kit import Artifact, Options, Protocol, Result
from tests.mcp.agent import connected
from tests.review.scenes import BROKEN, SOURCE, branch, checks, finding, finds
from tests.ui.driving import saved

PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-1\n+2\n"


async def records_a_patch(run, options):
    run.record("patch", Artifact(path="changes.patch", content=PATCH))
    return Result()


@pytest.mark.slow
async def test_one_call_gives_five_confirmed_findings_in_few_tokens_and_none_can_be_dismissed(panel):
    branch({"app.py": SOURCE}, {"app.py": BROKEN})
    detail = "With an empty list the loop divides by zero, and the request fails. " * 20 + "Guard it."
    found = [finding(f"Division by zero, case {n}", line=38 + n, detail=detail) for n in range(1, 7)]
    verdicts = {f"f{n}": "confirm" if n < 6 else "refute" for n in range(1, 7)}
    panel.script(finds("alpha", *found), finds("*"), checks("*", **verdicts))
    async with connected() as agent:
        text = await agent.call("start_review", wait=50)
        while "still going" in text:
            text = await agent.call("read_findings", run="ticket:1", wait=50)
        assert (
            text.startswith("Do not merge: 5 confirmed") and "\napp.py:43\n" in text and "case 6" not in text
        )
        assert estimate_tokens(text) < 1_000
        assert "Guard it." in await agent.call("read_findings", run=1, id="f1")
        assert not any("dismiss" in tool.name for tool in (await agent.client.list_tools()).tools)

        assert "no patch" in await agent.refusal("read_patch", run=1)
        await saved(Protocol("patcher", 1, "Records a patch.", Options, records_a_patch))
        assert await agent.call("read_patch", run="last") == PATCH
