"""What the seats ask of the user: answers to questions, and files."""

from dataclasses import dataclass

from swarm_tui.kit import ActKind, Round, counted, one_line
from swarm_tui.kit.markdown import labelled_lines
from swarm_tui.protocols.debate.panel import Debate

ASK_USER, NEED_FILE = "ASK USER", "NEED FILE"
ANSWER = ActKind(
    kind="answer",
    label="Answer",
    help="Answer a question that the seats have for you",
    key="a",
    pane="board",
    text="required",
    asks="Your answer",
)
_MOST_A_ROUND = 5


@dataclass(frozen=True)
class Request:
    id: str
    text: str
    is_file: bool
    round: int
    is_met: bool


def requests_of(talk: Debate) -> list[Request]:
    """Each once, in the order asked. The map gathers them; without one, the seats' own lines count."""
    requests: dict[str, Request] = {}
    for round in talk.held:
        mapped, turns = talk.map_of(round.number), talk.turns_in(round)
        gathered = {ASK_USER: mapped and mapped.questions, NEED_FILE: mapped and mapped.files}
        for label, asked in gathered.items():
            own = [line.value for turn in turns for line in labelled_lines(turn.text, label)]
            for written in (asked or own)[:_MOST_A_ROUND]:
                text, is_file = one_line(written.strip("`"), 400), label == NEED_FILE
                number = sum(request.is_file == is_file for request in requests.values()) + 1
                id = f"{'f' if is_file else 'q'}{number}"
                is_met = _is_attached(talk, text) if is_file else id in talk.answers
                if text.casefold().strip(".") not in ("", "none", "n/a"):
                    requests.setdefault(text.casefold(), Request(id, text, is_file, round.number, is_met))
    return list(requests.values())


def take_answers(talk: Debate) -> None:
    talk.answers |= {act.targets[0]: act.text for act in talk.rounds.taken.of(ANSWER.kind)}


def offer(talk: Debate, round: Round) -> str:
    """What the gate says if the seats have just asked for something."""
    new = [request for request in requests_of(talk) if request.round == round.number and not request.is_met]
    files = sum(request.is_file for request in new)
    counts = {"question": len(new) - files, "file request": files}
    wants = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    return f"The seats have {wants} for you, on the Board." if new else ""


def _is_attached(talk: Debate, path: str) -> bool:
    return any(f"/{file.name}".endswith(f"/{path.removeprefix('./')}") for file in talk.run.setup.context)
