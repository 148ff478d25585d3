"""Repositories to review, and seats that say what a test tells them to."""

import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

from swarm_tui.domain.result import exit_status
from swarm_tui.launch.running import folder_of, run_to_end
from tests.support.inline import Bench, result_of

SOURCE = "".join(f"line_{number} = {number}\n" for number in range(1, 81))
BROKEN = SOURCE.replace("line_40 = 40", "line_40 = 1 / 0")


def git(*arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).unlink() if text is None else Path(name).write_text(text, newline="")


def commit(files, message="change"):
    write(files)
    git("add", ".")
    git("commit", "-m", message)


def branch(base, change, message="change"):
    git("init", "-b", "main")
    commit(base)
    git("checkout", "-b", "feature")
    commit(change, message)


def finding(title, severity="high", file="app.py", line=20, **more):
    detail = f"{title} in detail"
    return {"file": file, "line": line, "severity": severity, "title": title, "detail": detail, **more}


def finds(node, *findings):
    return {"role": "finder", "node": node, "say": {"findings": findings}}


def checks(node, **verdicts):
    return {"role": "checker", "node": node, "say": {"checks": _verdicts(node, verdicts)}}


def _verdicts(node, verdicts):
    """Each is a verdict, and then perhaps the id of a duplicate or a severity."""
    split = {id: said.partition(" ")[::2] for id, said in verdicts.items()}
    return [
        {
            "id": id,
            "verdict": verdict,
            "of" if verdict == "duplicate" else "severity": more,
            "why": f"{node} says so",
        }
        for id, (verdict, more) in split.items()
    ]


async def reviewed(
    found=None,
    said="confirm",
    focus="",
    nodes=("alpha", "beta", "gamma"),
    keys=None,
    tests=None,
    again=None,
    **options,
):
    """In this process. `found` is by node. `said` is one verdict for all, or by node, or then by id.

    `again` takes its place at a second look. `tests` are the provers' replies, by id or as `f1/again`.
    """

    def respond(call):
        node, prompt = call["node"], call["prompt"]
        if call["role"] == "finder":
            own = (found or {}).get(node, [])
            return {"findings": own(prompt) if callable(own) else own}
        if call["role"] == "prover":
            step = call["step"].removeprefix("prove/")
            return tests.get(step) or tests[step.partition("/")[0]]
        verdicts = again if again and "/again/" in call["step"] else said
        own = verdicts if isinstance(verdicts, str) else verdicts.get(node, {})
        ids = re.search(r"one check for each of (.*):", prompt)[1].split(", ")
        return {"checks": _verdicts(node, dict.fromkeys(ids, own) if isinstance(own, str) else own)}

    bench = Bench(respond, nodes, **(keys or {}))
    session = await bench.start("review", {"fail_on": "high"} | options, focus)
    await run_to_end(session)
    result = result_of(session)
    findings = {each["id"]: each for each in result["outcome"]["findings"]}
    return SimpleNamespace(
        **result | {"calls": bench.calls},
        exit=exit_status(session.state),
        folder=folder_of(session),
        state=session.state,
        findings=findings,
        statuses={id: each["status"] for id, each in findings.items()},
        prompt=lambda step: bench.prompts(step)[0],
    )
