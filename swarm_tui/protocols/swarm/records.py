"""What a swarm shows and saves as it goes: tasks on the frontier, documents on the board."""

from collections.abc import Sequence

from swarm_tui.kit import (
    PATCH_FILE,
    WRAP_UP,
    Artifact,
    Fact,
    Item,
    Line,
    Pane,
    Ran,
    Remark,
    Removed,
    Result,
    Stage,
    Stop,
    Tone,
    demoted,
    literal,
    one_line,
    paragraphs,
)
from swarm_tui.protocols.swarm import acts, documents, standing
from swarm_tui.protocols.swarm.plan import Task
from swarm_tui.protocols.swarm.work import PHASES, Place, Swarm, TaskWork

_TONES: dict[str, Tone] = {"waiting": "faded", "passed": "good", "blocked": "bad"}
_NEXT = {1: "Phase 2", 2: "Phase 3", 3: "the tasks"}


def opening(work: Swarm) -> list[Fact]:
    return [
        Pane(name="frontier", holds="tasks", empty="The tasks show here once Phase 3 has planned them."),
        Pane(name="board", holds="documents", empty="Each phase's document shows here."),
        Stage(title=PHASES[0], then="the task" if work.options.quick else "Phase 1"),
        *(
            checked(Place.of(0), baseline, "the untouched tree")
            if (baseline := work.material.baseline)
            else ()
        ),
        *progress(work),
    ]


def progress(work: Swarm) -> list[Fact]:
    patch = [Artifact(path=PATCH_FILE, content=work.patch)] if work.patch or work.redos else []
    return [Result(outcome=documents.outcome(work)), *patch]


def stage(phase: int) -> Stage:
    return Stage(title=f"Phase {phase}: {PHASES[phase]}", then=_NEXT[phase])


def task_stage() -> list[Fact]:
    refuses = {WRAP_UP: "The summary comes right after these tasks."}
    stage = Stage(title=f"Phase 3: {PHASES[3]}", then="the summary", refuses=refuses)
    return [stage, Pane(name="frontier", holds="tasks", main=True)]


def last_stage() -> Stage:
    return Stage(title="Summary", last=True)


def unclear_domain() -> Item:
    return Item(
        pane="board", id="domain", text="unclear", state="choose", tone="warning", acts=(acts.CHOOSE_DOMAIN,)
    )


def domain(work: Swarm) -> list[Fact]:
    cast = "\n".join(f"- **{role}**: {literal(persona.name)}" for role, persona in work.cast.items())
    text = f"{work.domain}: {one_line(work.deliverable)}"
    return [
        Item(pane="board", id="domain", text=text, detail=paragraphs(literal(text), cast)),
        *progress(work),
    ]


def document(work: Swarm, phase: int, editable: bool = False) -> list[Fact]:
    if phase == 1:
        name, path, text = "summary", documents.SUMMARY_FILE, documents.phase_summary(work)
        source, state = work.summary, str(work.accords[1].agreement)
    else:
        name, path, text = "specification", documents.SPECIFICATION_FILE, documents.specification(work)
        verdict = work.senior or "".join(work.reviews[-1:])
        source, state = work.specification, "unreviewed" if work.unreviewed else verdict or "draft"
    item = Item(
        pane="board",
        id=name,
        label=f"P{phase}",
        text=name,
        state=state.lower(),
        tone="good" if state in ("AGREED", "APPROVED") else "warning",
        rank=phase,
        detail=text,
        acts=(acts.EDIT_DOCUMENT,) if editable else (),
        source=source if editable else None,
    )
    return [item, Artifact(path=path, content=text), *progress(work)]


def tasks(work: Swarm, offered: tuple[str, ...] = ()) -> list[Fact]:
    """`offered` are the kinds of act that may name a task now."""
    return [*(task(work, job, () if job.is_repair else offered) for job in work.tasks), *progress(work)]


def task(work: Swarm, job: TaskWork, offered: tuple[str, ...] = ()) -> Item:
    needs = job.task.depends_on
    return Item(
        pane="frontier",
        id=job.task.id,
        text=one_line(job.task.title),
        state="check failed" if job.blocked_by and job.failed_check else job.state,
        tone=_TONES.get(job.state, "accent"),
        rank=work.tasks.index(job),
        tags=(
            *(["critical"] if job.task.critical else []),
            *([f"after {', '.join(needs)}"] if needs else []),
        ),
        parents=needs,
        numbers={"fixes": job.fixes} if job.fixes and job.state in _TONES else {},
        detail=paragraphs(
            demoted(job.task.brief, 3),
            f"**Files:** {literal(', '.join(job.task.files))}" if job.task.files else "",
            f"**Check:** {'; '.join(each.ending for each in job.checks)}" if job.checks else "",
            f"**Verdicts:** {', '.join(job.verdicts)}" if job.verdicts else "",
            evidence(job) if job.blocked_by else "",
            f"## Result\n\n{demoted(job.shown, 3)}" if job.trial else "",
            *(f"## Check {number}\n\n{each.transcript()}" for number, each in enumerate(job.checks, 1)),
        ),
        acts=offered,
        source=job.task.source if acts.EDIT_TASK in offered else None,
    )


def dropped(work: Swarm, planned: Sequence[Task]) -> list[Fact]:
    kept = {job.task.id for job in work.tasks}
    facts: list[Fact] = []
    for each in (each for each in planned if each.id not in kept):
        title = one_line(each.title)
        facts.append(
            Item(pane="frontier", id=each.id, text=title, state="dropped", tone="faded", rank=len(planned))
        )
        facts.append(Remark(text=f"The user dropped the task {each.id}: {title}"))
    return facts


def task_ended(work: Swarm, job: TaskWork) -> list[Fact]:
    text = f"{job.task.id} passed" if job.passed else f"{job.task.id} is blocked. {job.blocked_by}"
    line = Line(text=text, tone=_TONES[job.state], section=job.place.section)
    saved = [Artifact(path=f"tasks/{job.task.id}.md", content=job.text)] if job.trial else []
    return [task(work, job), line, *saved]


def removed(ids: Sequence[str]) -> Removed:
    return Removed(pane="frontier", ids=tuple(ids))


def flaw(place: Place, error: str, node: str = "") -> Line:
    problem = error.partition("\n")[0]
    text = f"The diff of {node} was refused: {problem}" if node else f"The diff was refused: {problem}"
    return Line(text=text, tone="warning", section=(*place.section, "checks"))


def checked(place: Place, ran: Ran, of: str) -> list[Fact]:
    """Its line has a section and a tone of its own, apart from the breakers' verdicts."""
    text = f"The check {ran.ending} on {of}: {one_line(ran.command, 200)}"
    line = Line(text=text, tone="accent" if ran.passed else "warning", section=(*place.section, "checks"))
    log = f"$ {ran.command}\n{ran.output}\n[{ran.ending}]\n"
    return [line, Artifact(path=f"checks/{place.key.replace('/', '-')}.txt", content=log)]


def evidence(job: TaskWork) -> str:
    failed = "\n".join(f"- {each.node}: {literal(each.error)}" for each in job.caused_by)
    findings = (demoted(finding, 4) for finding in job.findings)
    return paragraphs(f"**{job.task.id} is blocked.** {literal(job.blocked_by)}", failed, *findings)


def wrapped_up(work: Swarm, when: str) -> list[Fact]:
    for job in work.tasks:
        job.block("The user wrapped up before it was started.")
    remark = Remark(
        text=f"The user wrapped up {when}, so the deliverable is unfinished.", reduces_confidence=True
    )
    return [remark, *tasks(work)]


def delivered(work: Swarm, report: str) -> list[Fact]:
    item = Item(pane="board", id="deliverable", label="P3", text="deliverable", rank=3, detail=report)
    return [item, Artifact(path=documents.DELIVERABLE_FILE, content=report)]


def blocked(work: Swarm, blocker: Stop) -> list[Fact]:
    text = documents.blocker_summary(work, blocker)
    return [
        *(document(work, 2) if work.specification else []),
        Item(pane="board", id="blocker", text=one_line(str(blocker)), tone="bad", rank=4, detail=text),
        Artifact(path=documents.BLOCKER_FILE, content=text),
        Result(
            outcome=documents.outcome(work),
            headline=one_line(str(blocker)),
            summary=standing.summary(work, with_headline=True),
            dissent=literal(str(blocker)),
            report=text,
        ),
    ]
