"""Models know one another by neutral labels, such as `Advisor B`. People read names."""

import re
from collections.abc import Callable, Mapping
from string import ascii_uppercase

from swarm_tui.text.markdown import scan

_LETTERS = r"[A-Z]{1,2}(?:(?:,? ++(?:and|or|&)|,| ?[/、和与]) *+[A-Z]{1,2}(?![A-Za-z]))*+"
_VERBATIM = re.compile(r"(<quote\b[^<>]{0,600}>(?:(?!</?quote\b).)*+</quote>|`[^`\n]{1,400}`)", re.DOTALL)
# The letter stands before the lookbehind, so that the search can skip from one capital to the next.
_BARE_LETTER = re.compile(r"[A-Z](?<![\w.#+&/\\°-].)(?![\w#+&/=-]|\.\w)", re.ASCII)
_NAMES_SOMETHING_ELSE = re.compile(
    r"\b(?:in|option|plan|approach|path|choice|design|case|phase|step|part|appendix|exhibit|section|figure|"
    r"table|type|class|grade|series|tier|team|node|server|service|host|process|thread|worker|client|user|"
    r"task|run|file|column|group|vitamin|variant|version|model|zone|region|point|answer:?) $",
    re.IGNORECASE,
)
# At the start of a sentence, `A` is an article unless one of these follows.
_AFTER_A_SUBJECT = re.compile(
    r"""['’]s|[,:;)]|\*\*| \(| (?:and|or|also|now|still|alone|then|is|was|has|had|would|will|did|does|"""
    r"(?:argue|agree|disagree|concede|propose|note|move|change|cite|quote|believe|oppose)[sd]|says|said|held|"
    r"(?:hold|want|claim|favou?r|prefer|think|recommend|suggest|object|insist|warn|back|reject|point)(?:s|ed))\b"
)


def letter(index: int) -> str:
    """A to Z, then AA and so on."""
    high, low = divmod(index, len(ascii_uppercase))
    return (ascii_uppercase[high - 1] if high else "") + ascii_uppercase[low]


def with_names(text: str, names: Mapping[str, str], question: str = "") -> str:
    """`names` is by label. A label becomes its name, and a bare letter gets its name beside it.

    A letter that the question uses, as in "plan B" or "written in C", is not taken for a label.
    """
    if not names:
        return text
    word = re.escape(next(iter(names)).rpartition(" ")[0])
    by_letter = {label.rpartition(" ")[2]: name for label, name in names.items()}
    labels = re.compile(
        rf"(?<![A-Za-z])(?i:{word})(?:(?i:s) ++({_LETTERS})|[ \xa0]++([A-Z]{{1,2}}))(?![A-Za-z])"
    )
    taken = {match[0] for match in _BARE_LETTER.finditer(question) if not _is_article(match)}

    def named(match: re.Match[str]) -> str:
        letters = match[1] or match[2]
        if not all(each in by_letter for each in re.findall("[A-Z]+", letters)):
            return match[0]
        return re.sub("[A-Z]+", lambda each: by_letter[each[0]], letters)

    def annotated(match: re.Match[str]) -> str:
        before = match.string[max(0, match.start() - 12) : match.start()]
        other = match[0] in taken or _NAMES_SOMETHING_ELSE.search(before) or _is_article(match)
        return match[0] if other or match[0] not in by_letter else f"{match[0]} ({by_letter[match[0]]})"

    def prose(piece: str) -> str:
        parts, position = [], 0
        for match in labels.finditer(piece):
            parts += [_BARE_LETTER.sub(annotated, piece[position : match.start()]), named(match)]
            position = match.end()
        return "".join([*parts, _BARE_LETTER.sub(annotated, piece[position:])])

    return _in_prose(text, prose)


def with_labels(text: str, labels: Mapping[str, str]) -> str:
    """`labels` is by name. A name inside a longer one, or inside a path, stays."""
    if not labels:
        return text
    by_fold = {name.casefold(): label for name, label in labels.items()}
    known = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w./-])(?:{known})(?![\w/-]|\.\w)", re.IGNORECASE | re.ASCII)
    return _in_prose(text, lambda piece: pattern.sub(lambda name: by_fold[name[0].casefold()], piece))


def _is_article(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 6) : match.start()].rstrip(' *_("“')
    in_mid_sentence = before[-1:].islower() or before.endswith(",")
    return match[0] == "A" and not in_mid_sentence and not _AFTER_A_SUBJECT.match(match.string, match.end())


def _in_prose(text: str, change: Callable[[str], str]) -> str:
    """Changes all but code and quotes."""
    blocks: list[tuple[bool, list[str]]] = []
    for line, fenced in scan(text):
        if not blocks or blocks[-1][0] != fenced:
            blocks.append((fenced, []))
        blocks[-1][1].append(line)

    def changed(block: str) -> str:
        return "".join(each if odd % 2 else change(each) for odd, each in enumerate(_VERBATIM.split(block)))

    return "\n".join("\n".join(lines) if fenced else changed("\n".join(lines)) for fenced, lines in blocks)
