"""The two replies of a debate that are JSON: the lead's map of a round, and a seat's sign-off."""

import re
from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from swarm_tui.kit import (
    AnyCase,
    Draft,
    Form,
    Malformed,
    Many,
    Phrase,
    Record,
    json_form,
    literal,
    objects_at,
    one_line,
    paragraphs,
    text_at,
    without_quotes,
)

Vote = Literal["agree", "disagree", "unsure"]

_VOTES = {"agreed": "agree", "disagreed": "disagree", "uncertain": "unsure", "not sure": "unsure"}


def _vote(value: Any) -> Any:
    word = str(value).strip().lower().rstrip(".")
    return _VOTES.get(word, word)


def _label(value: Any) -> Any:
    named = re.fullmatch(r"\W*(?:advisor)?[\s_]*([a-z]{1,2})\W*", str(value), re.IGNORECASE)
    return f"Advisor {named[1].upper()}" if named else value


# Nothing checks a quote inside JSON, so it must not look like one that was checked.
Sentence = Annotated[Phrase, AfterValidator(lambda text: one_line(without_quotes(text, lambda _: True), 600))]


class MappedOption(Record):
    text: Sentence
    advisors: Many[Annotated[str, BeforeValidator(_label)]] = ()


class Map(Record):
    options: tuple[MappedOption, ...]
    cruxes: Many[Sentence] = ()
    questions: Many[Sentence] = ()
    files: Many[Sentence] = ()


class Verdict(Record):
    id: Annotated[str, AnyCase]
    verdict: Annotated[Vote, BeforeValidator(_vote)]
    why: Sentence = ""


class Signoff(Record):
    recommendation: Annotated[Vote, BeforeValidator(_vote)]
    why: Sentence = ""
    statements: Many[Verdict] = ()


def map_form(labels: Collection[str], needs_options: bool) -> Form[Map]:
    def check(mapped: Map) -> None:
        placed = [label for option in mapped.options for label in dict.fromkeys(option.advisors)]
        if unknown := [label for label in placed if label not in labels]:
            raise Malformed(f"{unknown[0]!r} is no advisor; the labels are {', '.join(sorted(labels))}")
        if twice := [label for label in placed if placed.count(label) > 1]:
            raise Malformed(f"{twice[0]} is under two options, and can hold only one")
        if not placed or not all(option.text for option in mapped.options):
            raise Malformed("each option needs a text, and each advisor has to be under one")

    return json_form(Map, check if needs_options else None, draft=_map_draft)


def signoff_form() -> Form[Signoff]:
    def check(signoff: Signoff) -> None:
        if len({(each.id, each.verdict) for each in signoff.statements}) > len(
            {each.id for each in signoff.statements}
        ):
            raise Malformed("a statement has two different verdicts")

    return json_form(Signoff, check, draft=_signoff_draft)


def _map_draft(data: dict[str, Any]) -> Draft:
    def texts(value: Any) -> list[str]:
        return [literal(each) for each in value if isinstance(each, str)] if isinstance(value, list) else []

    options = [
        f"{text_at(each, 'text')} ({', '.join(texts(each.get('advisors')))})"
        for each in objects_at(data, "options")
    ]
    lists = {"Options": options, "Cruxes": texts(data.get("cruxes"))}
    lists |= {"Questions for you": texts(data.get("questions")), "Files asked for": texts(data.get("files"))}
    return Draft(
        paragraphs(*(f"**{name}**\n\n- " + "\n- ".join(lines) for name, lines in lists.items() if lines))
    )


def _signoff_draft(data: dict[str, Any]) -> Draft:
    verdicts = (
        f"- **{text_at(each, 'id')} {text_at(each, 'verdict') or '…'}** {text_at(each, 'why')}"
        for each in objects_at(data, "statements")
    )
    vote = f"**Recommendation: {text_at(data, 'recommendation') or '…'}.** {text_at(data, 'why')}"
    return Draft(paragraphs(vote, "\n".join(verdicts)))
