"""What a runner's report says of each test."""

from collections import Counter
from collections.abc import Iterable
from typing import ClassVar, Literal, NamedTuple, Self, cast

from swarm_tui.domain.record import Record
from swarm_tui.text.plain import one_line

Outcome = Literal["passed", "failed", "error", "skipped"]


class Case(NamedTuple):
    outcome: Outcome
    """An `error` never came to its assertions, as when an import or a fixture is missing. A test that is
    expected to fail counts as `skipped`."""
    id: str
    """Its suite, `::` and its name. For a file that could not be loaded, the suite alone."""
    file: str = ""
    """As the runner spells it, if it says."""
    message: str = ""
    """The start of why it failed, or was skipped."""

    @property
    def suite(self) -> str:
        return self.id.partition("::")[0]


class Tests(Record):
    MISSING: ClassVar = "it wrote no test report"

    table: str
    """A line for each test. As one text, the journal stores what repeats from run to run only once."""

    @classmethod
    def of(cls, cases: Iterable[Case]) -> Self:
        return cls(table="\n".join("\t".join(map(one_line, case)) for case in cases))

    @property
    def cases(self) -> list[Case]:
        rows = (line.split("\t") for line in self.table.split("\n") if line)
        return [Case(cast(Outcome, outcome), *rest) for outcome, *rest in rows]

    @property
    def counts(self) -> dict[str, int]:
        count = Counter(case.outcome for case in self.cases)
        return {
            "passed": count["passed"],
            "failed": count["failed"] + count["error"],
            "skipped": count["skipped"],
        }

    @property
    def tally(self) -> str:
        """Such as `14 passed, 2 skipped`."""
        return ", ".join(f"{count} {word}" for word, count in self.counts.items() if count) or "no tests"

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(sorted({case.file for case in self.cases} - {""}))

    def not_passing(self, before: "Tests") -> list[str]:
        """Those that ran before, and now do not run and pass."""
        passed = [case for case in self.cases if case.outcome == "passed"]
        ran = [case for case in before.cases if case.outcome != "skipped"]
        # A parameter can hold an address or a time, so the cases of one test are counted, and not named.
        now, wanted = (Counter(case.id.partition("[")[0] for case in cases) for cases in (passed, ran))
        failing = {case.id for case in self.cases} - {case.id for case in passed}
        suites = {case.suite for case in passed}

        def is_lost(case: Case) -> bool:
            if case.outcome == "error" and (case.id == case.suite or "[" in case.id.partition("::")[2][:1]):
                return not any(suite.startswith(case.suite) for suite in suites)  # it could not be loaded
            test = case.id.partition("[")[0]
            return case.id in failing or now[test] < wanted[test]

        return list(dict.fromkeys(case.id for case in ran if is_lost(case)))
