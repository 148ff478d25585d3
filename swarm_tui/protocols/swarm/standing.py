"""What a swarm's patch comes to, and what the check said of it. Every report opens with this."""

from pydantic import JsonValue

from swarm_tui.kit import Ran, markdown, one_line, paragraphs
from swarm_tui.protocols.swarm.work import Swarm

_LINES_OF_A_PASS = 12


def headline(work: Swarm) -> str:
    """Empty for a deliverable that is only prose."""
    if not (work.patch or work.options.check or work.domain == "code"):
        return ""
    changed = work.diffstat if work.patch else "No patch"
    if ran := _deciding(work):
        return f"{changed}; the check {ran.ending}: {one_line(ran.command, 80)}"
    return f"{changed}; nothing was run on it" if work.options.check else f"{changed}; nothing was run"


def summary(work: Swarm, with_headline: bool = False) -> tuple[str, ...]:
    lines = [markdown.literal(headline(work))] if with_headline else []
    if baseline := work.material.baseline:
        lines.append(f"On the untouched tree, {markdown.code_span(baseline.command)} {baseline.ending}.")
    elif work.patch:
        lines.append("Only models have judged this patch. `--check CMD` runs your tests on it, in a sandbox.")
    elif not headline(work):
        lines.append("Nothing was run: only models have judged this.")
    if blocked := [job.task.id for job in work.tasks if job.state == "blocked" and not job.is_repair]:
        lines.append(f"Blocked, and left out: {markdown.literal(', '.join(blocked))}.")
    if work.patch:
        lines.append(f"To apply it: `swarm-tui export {work.run.id} -f patch | git apply`")
    return tuple(filter(None, lines))


def sections(work: Swarm) -> str:
    ran = work.ran if work.patch else None
    return paragraphs(
        f"### The Patch\n\n{markdown.fenced(work.patch.removesuffix(chr(10)), 'diff')}" if work.patch else "",
        f"### The Check\n\n{ran.transcript(_LINES_OF_A_PASS if ran.passed else None)}" if ran else "",
    )


def check_status(work: Swarm) -> str:
    ran = _deciding(work)
    return "not-run" if not ran else "passed" if ran.passed else "failed"


def check_outcome(work: Swarm, baseline: Ran) -> JsonValue:
    return {
        "command": baseline.command,
        "status": check_status(work),
        "baseline": "passed" if baseline.passed else "failed",
    }


def _deciding(work: Swarm) -> Ran | None:
    """The run on the exported patch. But a patch is no pass if work that failed is missing from it."""
    blocked = (job for job in work.tasks if job.blocked_by and (job.task.critical or not work.patch))
    return next((job.failed_check for job in blocked if job.failed_check), work.ran)
