"""A finding's test, how it fared on each side of the change, and how that is told."""

from typing import Literal

from pydantic import JsonValue

from swarm_tui.kit import Change, Ran, Record, markdown, paragraphs

ProofStatus = Literal["reproduced", "not-reproduced", "inconclusive"]

_LINES_OF_A_FAILURE, _LINES_OF_A_PASS = 40, 5


class Proof(Record):
    path: str
    content: str
    fix: str = ""
    patch: str = ""
    """Adds the test. Empty once the repository has a file at its path."""
    on_change: Ran
    on_base: Ran | None = None
    with_fix: Ran | None = None
    today: Ran | None = None
    """In the latest review since the one that it was written in."""
    other_families: int = 1
    """How many there were besides the finder's. If they all refute the finding, the test is overruled."""

    @property
    def status(self) -> ProofStatus:
        if self.on_change.passed:
            return "not-reproduced"
        return (
            "reproduced"
            if any(ran and ran.passed for ran in (self.on_base, self.with_fix))
            else "inconclusive"
        )

    @property
    def runs(self) -> dict[str, Ran]:
        sides = {
            "on the change": self.on_change,
            "on the base": self.on_base,
            "with the fix": self.with_fix,
            "on the code as it is now": self.today,
        }
        return {side: ran for side, ran in sides.items() if ran}

    @property
    def story(self) -> str:
        """One line of Markdown."""
        endings = ", ".join(f"{ran.ending} {side}" for side, ran in self.runs.items())
        return f"**{self.status.replace('-', ' ').capitalize()}:** {markdown.code_span(self.path)} {endings}."

    @property
    def evidence(self) -> str:
        """The test, the fix if it was tried, and the output on each side, as Markdown."""
        blocks = [f"The test, {markdown.code_span(self.path)}:", markdown.fenced(self.content.rstrip("\n"))]
        if self.with_fix:
            blocks += ["The fix:", Change(id="fix", reply=self.fix).as_markdown]
        for side, ran in self.runs.items():
            lines = _LINES_OF_A_PASS if ran.passed else _LINES_OF_A_FAILURE
            blocks += [f"{side.capitalize()}, it {ran.ending}:", ran.transcript(lines)]
        return paragraphs(*blocks)

    def as_json(self) -> JsonValue:
        return self.model_dump(mode="json", exclude={"patch", "other_families"})
