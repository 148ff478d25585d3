"""The code names in a synthesis that are in none of the files: new ones, or made-up ones."""

import builtins
import io
import keyword
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from swarm_tui.kit.code_blocks import blocks, is_present
from swarm_tui.kit.markdown import without_quotes
from swarm_tui.protocols.debate.panel import ADVICE, Debate, Synthesis

_WORD = re.compile(r"[A-Za-z_]\w*+")
_NAME = re.compile(
    r"(?<![\w/@\\-])(?<!\w\.)([A-Za-z_]\w*+(?:(?:\.|::)[A-Za-z_]\w*+)*+)(?![/-]\w)(\()?", re.ASCII
)
_FILE = re.compile(r"\.(?:py|[jt]sx?|go|rs|java|rb|md|txt|toml|ya?ml|json|cfg|ini|com|org|io)$")
_DEFINED = re.compile(r"\b(?:def|class|func|fn|function|import|as) (\w++)|\b(\w++)(?:: \w| ?=(?!=))")
_INTRODUCED = re.compile(
    r"\b(?:new|add(?:s|ing)?|(?:introduc|creat|defin|writ|expos|propos)(?:e[sd]?|ing)|implement|extract|named"
    r"|called|call it)(?: (?!(?:to|in|on|of|at|by|from|for|with|and|the|that|which|calls?|via|into|inside"
    r"|after|before|around|through|\w+ing)\b)[\w,-]++){0,4}(?: `[^`]++`,?(?: and| or)?(?: an?)?)*+ [`*]*+$",
    re.IGNORECASE,
)
_OWNER = re.compile(r"(?<![\w.`])(?<![Tt]he )([a-z]\w++)['’]s? (?:\w++ )?`?$")
_CALL = re.compile(r"(?<![\w.])([\w.]++)\(((?:[^()\n]|\([^()\n]*+\))*+)\)")
_WORDS_BEFORE = 80
_COMMON_MODULES = """
    abc asyncio collections collections.abc concurrent.futures contextlib contextvars copy dataclasses
    datetime enum functools hashlib heapq io itertools json logging math os os.path pathlib queue random re
    shutil socket ssl subprocess sys tempfile threading time types typing urllib.parse warnings weakref
"""


async def unknown_names(talk: Debate, synthesis: Synthesis, key: str) -> dict[str, bool]:
    """Each, with whether the debate proposed it as new. The language's and libraries' are left out."""
    bodies = synthesis.bodies
    text = "\n\n".join((bodies[ADVICE], synthesis.preamble, *bodies.values()))  # its names are listed first
    mentions = [*_mentions(text)]
    said = [text, *(turn.text for turn in talk.turns.values())]
    words = sorted({word for name, before in mentions for word in _WORD.findall(f"{name} {_owner(before)}")})
    uses = [*(mention for mention in mentions if "." in mention[0]), *_keywords(text)]
    found: Any = await talk.run.effect(key, talk.run.VOCABULARY, [*words, *sorted(dict(uses))])

    def is_library(root: str) -> bool:
        is_module = root in sys.stdlib_module_names or root in found["imported"]
        is_stranger = root not in found["known"] and not re.search(r"[a-z][A-Z]|_|^self$", root)
        return root not in found["own"] and (is_module or is_stranger)

    def is_foreign(name: str, before: str) -> bool:
        if _owner(before):
            return _owner(before) not in found["own"]
        *owners, last = _WORD.findall(name)
        return bool(owners) and is_library(owners[0]) and not last.startswith("_")

    everywhere = [mention for reply in said for mention in _mentions(reply)]
    known = {
        *found["known"],
        *found["own"],
        *_standard_names(),
        *_WORD.findall(" ".join(talk.answers.values())),
    }
    known |= {_WORD.findall(name)[-1] for name, before in everywhere if is_foreign(name, before)}
    new = {word for reply in said for word in _defined(reply)}
    new |= {name for reply in said[1:] for name in _called_in_proposals(reply)}
    new |= {word for name, before in everywhere if _INTRODUCED.search(before) for word in _WORD.findall(name)}
    unknown: dict[str, bool] = {}
    for name, before in mentions:
        missing = {word for word in _WORD.findall(name) if not re.fullmatch(r"__\w+__", word)} - known
        if missing and not is_foreign(name, before):
            claimed = is_present(before[-30:]) and not _INTRODUCED.search(before)
            unknown[name] = unknown.get(name, True) and missing <= new and not claimed
    new |= {word for reply in said for word in _introduced(reply)}
    for name, before in uses:
        *owners, last = _WORD.findall(name)
        is_absent = name in found["absent"]
        if is_absent and not _owner(before) and not (owners[0].islower() and is_library(owners[0])):
            is_new = _is_proposed(before) or (last in new and not is_present(before[-30:]))
            unknown.setdefault(name, is_new)
    return unknown


def _is_proposed(before: str) -> bool:
    """By the words before a name. In "users already write", the verb proposes nothing."""
    introduced = _INTRODUCED.search(before)
    if introduced:
        return not before[: introduced.start()].endswith(("already ", "currently "))
    return is_present(before.rpartition(". ")[2]) is False


def _keywords(reply: str) -> Iterator[tuple[str, str]]:
    """Each keyword of a call, as `Client(timeout=)`, with the words before it."""
    for lead_in, lines in blocks(without_quotes(reply, lambda _: False)):
        for line in lines:
            for call in _CALL.finditer(line):
                before = lead_in or line[max(0, call.start() - _WORDS_BEFORE) : call.start()]
                arguments = re.sub(r"""\([^()]*\)|"[^"]*"|'[^']*'""", "", call[2])
                for word in re.findall(r"(?:^|,) *(\w+) ?=(?!=)", arguments):
                    yield f"{call[1]}({word}=)", before


def _introduced(reply: str) -> Iterator[str]:
    """The keywords that it proposes, in a call or as in "add a `total` keyword"."""
    yield from (_WORD.findall(name)[-1] for name, before in _keywords(reply) if _is_proposed(before))
    for span in re.finditer(r"`(\w+)", reply):
        if _INTRODUCED.search(reply[max(0, span.start() - _WORDS_BEFORE) : span.start(1)]):
            yield span[1]


def _mentions(reply: str) -> Iterator[tuple[str, str]]:
    """Each code name, with the words before it. In a code block only calls count, and quotes are left out."""
    for is_code, lines in blocks(without_quotes(reply, lambda _: False)):
        for line in lines:
            ticks, scanned = 0, 0
            for match in _NAME.finditer(line):
                name, is_call = match[1], bool(match[2])
                ticks, scanned = ticks + line.count("`", scanned, match.start()), match.start()
                if is_code:
                    counts = is_call
                elif ticks % 2:
                    counts = is_call or bool(re.search(r"[_.:]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}", name))
                else:
                    counts = "_" in name.strip("_") or line.startswith("()", match.end(1))
                if counts and not _FILE.search(name):
                    yield name, line[max(0, match.start() - _WORDS_BEFORE) : match.start()]


def _defined(reply: str) -> Iterator[str]:
    """What its code blocks define, apart from those that it passes off as present."""
    for lead_in, lines in blocks(without_quotes(reply, lambda _: False)):
        if lead_in and not is_present(lead_in):
            yield from (named or assigned for named, assigned in _DEFINED.findall("\n".join(lines)))


def _called_in_proposals(reply: str) -> Iterator[str]:
    """A sketch may call a function that it leaves to be written. A method is taken to be there."""
    for lead_in, lines in blocks(reply):
        if lead_in and is_present(lead_in) is False:
            yield from (
                name for name, call in _NAME.findall("\n".join(lines)) if call and name.isidentifier()
            )


def _owner(before: str) -> str:
    """The library of "urllib3's `Retry`"."""
    owner = _OWNER.search(before)
    return owner[1] if owner and owner[1] not in ("it", "let", "that") else ""


def _standard_names() -> set[str]:
    """Python's own, and those of the standard modules that are often named without their module."""
    modules = map(import_module, _COMMON_MODULES.split())
    public = {name for module in modules for name in dir(module) if not name.startswith("_")}
    owners = (builtins, str, bytes, list, dict, set, io.BytesIO, Exception)
    return public.union(keyword.kwlist, ["self"], *map(dir, owners))
