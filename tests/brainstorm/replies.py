"""A scripted brainstorm, for `Bench(respond)`. It plays either mode, and up to three rounds."""

import re

QUESTION = "Name a command-line tool for dotfiles"
AXES = [
    {"id": "brev", "quality": "brevity", "persona": "the telegraphist", "background": "Paid by the letter."},
    {"id": "warm", "quality": "warmth", "persona": "the innkeeper", "background": "Keeps a fire lit."},
    {"id": "clear", "quality": "clarity", "persona": "the signwriter", "background": "Paints for drivers."},
]
CAST = {"fit": "judgment", "why": "A name is a matter of taste.", "axes": AXES}


def turn(*texts, attacks=None, weakness=""):
    return {"propose": list(texts), "critique": attacks and {"target": attacks, "weakness": weakness}}


def placed(id, wins="brev", sacrifices="warm"):
    return {"id": id, "wins": wins.split(), "sacrifices": sacrifices.split()}


def synthesis(*frontier, **rest):
    frontier = [placed(each) if isinstance(each, str) else each for each in frontier]
    return {"frontier": frontier, "pick": {"id": frontier[0]["id"], "why": "It gives up least."}, **rest}


TURNS = {
    1: {"brev": turn("Dot", "Rc"), "warm": turn("Fireside", "Hearth"), "clear": turn("dotsync", '"DOT"')},
    2: {
        "brev": turn("Den", attacks="c3", weakness="Eight letters, typed all day."),
        "warm": turn("Homespun", attacks="c5", weakness="It sounds like a daemon."),
        "clear": turn("homefiles", attacks="c6", weakness="It says nothing of files."),
    },
    3: {"brev": turn("Ho"), "warm": turn("Quilt"), "clear": turn("keepconf")},
}
SYNTHESES = {
    1: synthesis(
        placed("h1", "brev warm", "clear"),
        placed("c3", "warm", "brev"),
        placed("c5", "clear", "warm"),
        prune=[{"id": "c2", "reason": "It is a shell already."}],
        duplicates=[{"id": "c4", "of": "c3"}],
        hybrids=[{"id": "h1", "text": "Hob", "parents": ["c1", "c4"]}],
    ),
    2: synthesis(
        placed("h1", "warm clear", "brev"),
        placed("c6", "brev warm", "clear"),
        placed("c7", "brev", "clear"),
        hybrids=[{"id": "h1", "text": "Hobfile", "parents": ["c6", "c9"]}],
    ),
    3: synthesis(placed("c10", "warm clear", "brev"), placed("c6", "brev warm", "clear")),
}


def rulings(call, **verdicts):
    """By candidate, and by default `kept`."""
    ids, numbers = (re.findall(rf"^({mark}\d+): ", call["prompt"], re.MULTILINE) for mark in ("c", ""))
    pairs = ((id, int(number)) for id in ids for number in numbers)
    return {
        "rulings": [
            {"id": id, "constraint": number, "verdict": verdicts.get(id, "kept")} for id, number in pairs
        ]
    }


def respond(call):
    role, number = call["role"], call["round"]
    if role == "constraints":
        return rulings(call)
    if role == "panel":
        return {"turns": [{"axis": axis, **said} for axis, said in TURNS[number].items()]}
    if role.startswith("persona:"):
        return TURNS[number][role.removeprefix("persona:")]
    return SYNTHESES[number] if role == "synthesizer" else {"cast": CAST, "cross": {"text": "Firesync"}}[role]


def but(replies):
    """As `respond`, except at these steps. A reply may be an error to raise."""

    def respond_but(call):
        reply = replies.get(call["step"]) or respond(call)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return respond_but
