"""What the seats ask of the user: answers to questions, and files."""

from dataclasses import dataclass

from swarm_tui.kit import ActKind, labelled_lines, one_line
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


def requests_of(talk: Debate) -> list[Request]:
    """Each once, in the order asked. The map gathers them; without one, the seats' own lines count."""
    requests: dict[str, Request] = {}
    for round in talk.held:
        mapped, turns = talk.map_of(round.number), talk.turns_in(round)
        for label, gathered in (
            (ASK_USER, mapped and mapped.questions),
            (NEED_FILE, mapped and mapped.files),
        ):
            own = [line.value for turn in turns for line in labelled_lines(turn.text, label)]
            for text in [one_line(each.strip("`"), 400) for each in gathered or own][:_MOST_A_ROUND]:
                is_file = label == NEED_FILE
                number = sum(each.is_file == is_file for each in requests.values()) + 1
                id = f"{'f' if is_file else 'q'}{number}"
                if text.casefold().strip(".") not in ("", "none", "n/a"):
                    requests.setdefault(text.casefold(), Request(id, text, is_file, round.number))
    return list(requests.values())


def is_met(talk: Debate, request: Request) -> bool:
    if request.is_file:
        return any(
            f"/{file.name}".endswith(f"/{request.text.removeprefix('./')}") for file in talk.run.setup.context
        )
    return request.id in talk.answers
