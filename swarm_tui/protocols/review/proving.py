"""--prove: each finder writes a test for its finding, and code runs it on both sides of the change."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from swarm_tui.kit import (
    Answer,
    Call,
    Change,
    Job,
    Line,
    Malformed,
    Ran,
    Remark,
    Reply,
    Run,
    Seat,
    Stage,
    apply_changes,
    json_form,
    one_line,
    run_command,
)
from swarm_tui.protocols.review import prompts
from swarm_tui.protocols.review.calls import files_of
from swarm_tui.protocols.review.proofs import Proof
from swarm_tui.protocols.review.records import Defect, Material, reaches
from swarm_tui.protocols.review.replies import WrittenTest, draft_of_test

_BEFORE_THE_ENDING = re.compile(r"(?=(?:_test|_spec)?\.[^/]*$|$)")


def owed_a_test(defects: Sequence[Defect]) -> list[Defect]:
    """A finding that several seats gave in the same words gets one test."""
    owed: dict[str, Defect] = {}
    for each in defects:
        if (
            each.is_open
            and reaches(each.severity, "medium")
            and not any(one.test_asked for one in each.group)
        ):
            owed.setdefault(each.fingerprint, each)
    return [*owed.values()]


@dataclass(frozen=True)
class Prover:
    run: Run
    material: Material
    staged: bool

    async def rerun(self) -> Material:
        """Runs the tests that reproduced in earlier reviews, and closes the findings whose tests now pass."""
        carried = [each.model_copy(deep=True) for each in self.material.carried]
        proven = [one for each in carried if each.is_open for one in each.group if one.reproduced]

        async def again(defect: Defect) -> None:
            assert defect.proof
            key, test = (
                f"retest/{defect.id}",
                WrittenTest(path=defect.proof.path, content=defect.proof.content),
            )
            today, (patch, _) = (
                await self._try(key, defect, test, "as the code is now"),
                await self._patch(key, test),
            )
            defect.proof = defect.proof.model_copy(update={"today": today, "patch": patch})

        if proven:
            self.run.record("retest/stage", Stage(title="Running earlier tests", then="finding"))
            await self.run.each(proven, again)
            self.run.record("retest/done", Stage(title="Finding", then="proving"))
        for each in (each for each in carried if each.is_open):
            results = [one.proof.today for one in each.group if one.proof and one.reproduced]
            if results and all(ran and ran.passed for ran in results):
                each.fixed, each.stale = True, False
        return self.material.model_copy(update={"carried": tuple(carried)})

    async def prove(self, seats: Sequence[Seat], found: Sequence[Defect]) -> None:
        """Gives the findings their proofs, in place."""
        owed, by_id = owed_a_test(found), {seat.id: seat for seat in seats}
        if not owed:
            return
        self.run.record("prove/stage", Stage(title="Proving", then="checking"))
        replies = await self.run.each(
            owed, lambda each: self._ask(by_id.get(each.finder.seat, seats[0]), each)
        )
        taken = {one.proof.path for each in found for one in each.group if one.proof}
        written = []
        for defect, reply in zip(owed, replies, strict=True):
            defect.test_asked = isinstance(reply, Answer)
            if isinstance(reply, Answer) and reply.value.content.strip():
                taken.add(path := _free_path(reply.value.path, defect.id, taken))
                written.append((defect, reply.value.model_copy(update={"path": path})))
            else:
                why = "its finder saw no way to test it" if isinstance(reply, Answer) else reply.error
                self._no_test(defect, why)
        await self.run.each(written, lambda each: self._run_test(*each))

    async def _ask(self, seat: Seat, defect: Defect) -> Reply[WrittenTest]:
        def is_new_file(test: WrittenTest) -> None:
            if not test.content.strip():
                return
            if (
                not Job.PLAIN_PATH.fullmatch(test.path)
                or test.path.startswith("/")
                or ".." in test.path.split("/")
            ):
                raise Malformed("path has to be a plain path inside the repository, with no space in it")
            if test.path in (*self.material.tests, *self.material.scope.digests):
                raise Malformed(f"{test.path} exists already; write a new file, with {defect.id} in its name")

        files = files_of(self.run, self.material, defect.part)
        prompt = prompts.prove(self.run.setup, self.material, files, defect)
        call = Call(
            f"prove/{defect.id}", seat, "prover", 2, prompt, section=("Proving", defect.id), topic=defect.id
        )
        return await self.run.ask(call, json_form(WrittenTest, is_new_file, draft=draft_of_test))

    async def _run_test(self, defect: Defect, test: WrittenTest) -> None:
        key = f"prove/{defect.id}"
        patch, error = await self._patch(key, test)
        if error:
            self._no_test(defect, error)
            return
        on_change = await self._try(key, defect, test, "on the change")
        on_base = with_fix = None
        if not on_change.passed:
            on_base = await self._try(f"{key}/base", defect, test, "on the base", self.material.scope.fork)
        if on_base and not on_base.passed and test.fix.strip():
            with_fix = await self._try(f"{key}/fix", defect, test, "with the fix", fix=test.fix)
        was_confirmed = defect.status == "confirmed"
        defect.proof = Proof(
            **test.model_dump(),
            patch=patch,
            on_change=on_change,
            on_base=on_base,
            with_fix=with_fix,
            other_families=len(self.run.setup.families - {defect.finder.family}),
        )
        # An earlier finding goes back to the checkers, who have not seen this test.
        defect.stale |= defect.reproduced and not defect.is_new and not was_confirmed

    async def _try(
        self,
        key: str,
        defect: Defect,
        test: WrittenTest,
        side: str,
        revision: str | None = None,
        fix: str = "",
    ) -> Ran:
        job = Job(
            folder=self.material.root,
            revision=revision or (Job.STAGED if self.staged else None),
            replies=(fix,) if fix else (),
            files={test.path: test.content},
            argument=test.path,
        )
        ran = await run_command(self.run, key, job)
        text = f"The test {ran.ending} {side}: {one_line(ran.command, 200)}"
        line = Line(text=text, tone="accent" if ran.passed else "warning", section=("Proving", defect.id))
        self.run.record(f"{key}/ran", line)
        return ran

    async def _patch(self, key: str, test: WrittenTest) -> tuple[str, str]:
        """The patch that adds the test, or why the repository cannot take it."""
        lines = (f"+{line}" for line in test.content.removesuffix("\n").split("\n"))
        change = Change(id=key, reply="\n".join([f"*** Add File: {test.path}", *lines]))
        applied = await apply_changes(self.run, f"{key}/patch", [change], self.material.root)
        return applied.patch, applied.errors.get(key, "")

    def _no_test(self, defect: Defect, why: str) -> None:
        self.run.record(
            f"prove/{defect.id}/none", Remark(text=f"{defect.id} has no test: {one_line(why, 200)}")
        )


def _free_path(path: str, id: str, taken: Container[str]) -> str:
    """Two provers may choose one name. The ending stays, since test runners go by it."""
    return _BEFORE_THE_ENDING.sub(f"_{id}", path, count=1) if path in taken else path
