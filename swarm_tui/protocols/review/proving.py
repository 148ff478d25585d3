"""--prove: each finder writes a test for its finding, and code runs it on both sides of the change."""

import re
from collections.abc import Sequence

from swarm_tui.kit import (
    Call,
    Change,
    Failed,
    Form,
    Job,
    Line,
    Malformed,
    Ran,
    Remark,
    apply_changes,
    json_form,
    one_line,
    run_command,
)
from swarm_tui.protocols.review import prompts
from swarm_tui.protocols.review.proofs import Proof
from swarm_tui.protocols.review.records import Defect, reaches
from swarm_tui.protocols.review.replies import WrittenTest, draft_of_test
from swarm_tui.protocols.review.work import CHECKING, Work

_BEFORE_THE_ENDING = re.compile(r"(?=(?:_test|_spec)?\.[^/]*$|$)")


def owed_a_test(defects: Sequence[Defect]) -> list[Defect]:
    """A finding that several seats gave in the same words gets one test."""
    owed: dict[str, Defect] = {}
    for defect in defects:
        was_asked = any(member.test_asked for member in defect.group)
        if defect.is_open and reaches(defect.severity, "medium") and not was_asked:
            owed.setdefault(defect.fingerprint, defect)
    return [*owed.values()]


async def rerun_tests(work: Work) -> None:
    """Runs the tests that reproduced in earlier reviews, and closes the findings whose tests now pass."""

    async def rerun(defect: Defect) -> bool:
        assert defect.proof
        key, test = f"retest/{defect.id}", WrittenTest(path=defect.proof.path, content=defect.proof.content)
        today = await _try(work, key, defect, test, "as the code is now")
        patch, _ = await _patch(work, key, test)
        defect.proof = defect.proof.model_copy(update={"today": today, "patch": patch})
        return today.passed

    async def close_if_fixed(defect: Defect) -> None:
        if all(await work.run.each((member for member in defect.group if member.reproduced), rerun)):
            defect.fixed, defect.stale = True, False

    still_open = (defect for defect in work.found if defect.is_open)
    proven = [defect for defect in still_open if any(member.reproduced for member in defect.group)]
    if proven:
        work.enter("Running earlier tests", then="finding")
        await work.run.each(proven, close_if_fixed)


async def prove(work: Work) -> None:
    owed = owed_a_test(work.found)
    if not owed:
        return
    work.enter("Proving", then="checking")
    replies = await work.panel.ask_all(_asking(work, defect) for defect in owed)
    taken = {member.proof.path for defect in work.found for member in defect.group if member.proof}
    written = []
    for defect, reply in zip(owed, replies, strict=True):
        defect.test_asked = not isinstance(reply, Failed)
        if isinstance(reply, Failed):
            _no_test(work, defect, reply.error)
        elif not reply.value.content.strip():
            _no_test(work, defect, "its finder saw no way to test it")
        else:
            path = reply.value.path
            if path in taken:  # two provers chose one name. The ending stays, since test runners go by it
                path = _BEFORE_THE_ENDING.sub(f"_{defect.id}", path, count=1)
            taken.add(path)
            written.append((defect, reply.value.model_copy(update={"path": path})))
    await work.run.each(written, lambda pair: _run_test(work, *pair))
    work.count_ballots()


def _asking(work: Work, defect: Defect) -> tuple[Call, Form[WrittenTest]]:
    def is_new_file(test: WrittenTest) -> None:
        if not test.content.strip():
            return
        if not Job.PLAIN_PATH.fullmatch(test.path) or test.path[0] == "/" or ".." in test.path.split("/"):
            raise Malformed("path has to be a plain path inside the repository, with no space in it")
        if test.path in (*work.material.tests, *work.material.scope.digests):
            raise Malformed(f"{test.path} exists already; write a new file, with {defect.id} in its name")

    seat = next((seat for seat in work.panel.seats if seat.id == defect.finder.seat), work.panel.seats[0])
    prompt = prompts.prove(work.run.setup, work.material, work.files(defect.part), defect)
    step, section = f"prove/{defect.id}", ("Proving", defect.id)
    call = Call(step, seat, "prover", CHECKING, prompt, section=section, topic=defect.id)
    return call, json_form(WrittenTest, is_new_file, draft=draft_of_test)


async def _run_test(work: Work, defect: Defect, test: WrittenTest) -> None:
    key = f"prove/{defect.id}"
    patch, error = await _patch(work, key, test)
    if error:
        _no_test(work, defect, error)
        return
    on_change = await _try(work, key, defect, test, "on the change")
    on_base = with_fix = None
    if not on_change.passed:
        on_base = await _try(work, f"{key}/base", defect, test, "on the base", work.material.scope.fork)
    if on_base and not on_base.passed and test.fix.strip():
        with_fix = await _try(work, f"{key}/fix", defect, test, "with the fix", fix=test.fix)
    was_confirmed = defect.status == "confirmed"
    defect.proof = Proof(
        **test.model_dump(),
        patch=patch,
        on_change=on_change,
        on_base=on_base,
        with_fix=with_fix,
        other_families=len(work.run.setup.families - {defect.finder.family}),
    )
    # An earlier finding goes back to the checkers, who have not seen this test.
    defect.stale |= defect.reproduced and not defect.is_new and not was_confirmed


async def _try(
    work: Work, key: str, defect: Defect, test: WrittenTest, side: str, revision: str = "", fix: str = ""
) -> Ran:
    job = Job(
        folder=work.material.root,
        revision=revision or (Job.STAGED if work.options.staged else None),
        replies=(fix,) if fix else (),
        files={test.path: test.content},
        argument=test.path,
    )
    ran = await run_command(work.run, key, job)
    text = f"The test {ran.ending} {side}: {one_line(ran.command, 200)}"
    line = Line(text=text, tone="accent" if ran.passed else "warning", section=("Proving", defect.id))
    work.run.record(f"{key}/ran", line)
    return ran


async def _patch(work: Work, key: str, test: WrittenTest) -> tuple[str, str]:
    """The patch that adds the test, or why the repository cannot take it."""
    lines = (f"+{line}" for line in test.content.removesuffix("\n").split("\n"))
    change = Change(id=key, reply="\n".join([f"*** Add File: {test.path}", *lines]))
    applied = await apply_changes(work.run, f"{key}/patch", [change], work.material.root)
    return applied.patch, applied.errors.get(key, "")


def _no_test(work: Work, defect: Defect, why: str) -> None:
    work.run.record(f"prove/{defect.id}/none", Remark(text=f"{defect.id} has no test: {one_line(why, 200)}"))
