"""A document as lines: the same however it arrives, and typeset only where it is in view."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm_tui.ui.look import markdown
from swarm_tui.ui.look.document import Document, Part
from swarm_tui.ui.look.themes import load_themes
from swarm_tui.ui.look.typesetter import Typesetter
from tests.ui.driving import saved, using

PIECES = ["# H", "word", " ", "\n", "\n\n", "- a", "1. b", "```", "> q", "|a|b|\n|-|-|\n", "**", "---", "  "]
LONG_BLOCKS = {
    "listing": "```python\n" + "".join(f"x{n} = {n}\n" + "\n" * (n % 7 == 0) for n in range(90)) + "```",
    "paragraph": "\n".join(f"Line **{n}**" for n in range(90)),
    "list": "\n".join(f"- item {n}\n  - under it" for n in range(45)),
    "numbered list": "\n".join(f"{n}. item" for n in range(10, 90)),
    "list of ones": "\n".join("1. item" for _ in range(50)),
    "diff": "```\n@@ -1 +1 @@\n" + "-old\n+new\n" * 45 + "```",
}


@pytest.fixture(scope="module")
def dark():
    return load_themes()[0]["dark"]


def typesetter(colours, width=24):
    setter = Typesetter()
    setter.set_width(width, colours, 0)
    return setter


def all_lines(setter, text, form="markdown"):
    setter.read(Document("", "", (Part(text, form),)), math.inf)
    setter.reveal(0, above=0, below=math.inf)
    return [setter.line(y) for y in range(len(setter))]


def words(lines):
    return [line.text.rstrip() for line in lines]


@pytest.mark.parametrize(
    "nest", ["> " * 30 + "core", "".join(f"{'  ' * depth}- x\n" for depth in range(14)) + " " * 28 + "- core"]
)
def test_text_that_is_nested_very_deep_still_shows(dark, nest):
    lines = all_lines(typesetter(dark), f"{nest}\n\nafter")
    assert {"core", "after"} <= {word for line in lines for word in line.text.split()}


@settings(max_examples=60)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25), form=st.sampled_from(["markdown", "verbatim"]))
def test_streamed_text_ends_up_looking_as_if_it_came_whole(dark, pieces, form):
    text, streaming = "".join(pieces), typesetter(dark)
    for end in range(1, len(text), 2):
        all_lines(streaming, text[:end], form)
    assert words(all_lines(streaming, text, form)) == words(all_lines(typesetter(dark), text, form))


@pytest.mark.parametrize("name", LONG_BLOCKS)
def test_a_long_block_that_is_cut_looks_as_it_would_whole(dark, name):
    text, streaming = LONG_BLOCKS[name], typesetter(dark)
    for end in range(1, len(text), 61):
        all_lines(streaming, text[:end])
    assert all_lines(streaming, text) == markdown.typeset_markdown(text, 24, dark)


def test_a_string_that_spans_a_cut_keeps_its_colour(dark):
    lines = all_lines(typesetter(dark), '```python\n"""\n' + "if so\n" * 40 + '"""\nx = 1\n```')
    assert len({line for line in lines if "if so" in line.text}) == 1


def test_a_long_line_of_code_wraps_and_loses_nothing(dark):
    code = "total = first(1) + '" + "漢字" * 20 + "' + second"
    lines = words(all_lines(typesetter(dark), f"```python\n{code}\n```"))
    assert len(lines) > 3
    assert "".join(lines).replace(" ", "") == code.replace(" ", "")


def test_a_new_width_typesets_what_is_in_view_and_keeps_the_place(dark, monkeypatch):
    setter, typeset, original = typesetter(dark), [], markdown.typeset_markdown
    lines = all_lines(setter, "\n\n".join(f"P{n} " + "word " * 12 for n in range(200)))
    top = next(y for y, line in enumerate(lines) if line.text.startswith("P100 "))
    monkeypatch.setattr(
        markdown, "typeset_markdown", lambda *given: typeset.append(given) or original(*given)
    )
    top = setter.reveal(setter.set_width(80, dark, top), above=0, below=20)
    assert setter.line(top).text.startswith("P100 ")
    assert 10 <= len(typeset) <= 12


async def test_paging_up_from_the_end_passes_over_no_line():
    reply = "\n\n".join("```\n" + f"row {n} " + "long " * 17 + "\n```" for n in range(40))
    async with using((80, 24), review=await saved("ask", respond=lambda call: reply)) as user:
        await user.sees("Report")
        await user.press("1", "enter", "z")
        await user.sees("row 0 ")
        page, seen = user.app.screen.panes.reader.page, ""
        await user.press("G")
        while page.scroll_offset.y:
            seen += user.screen.partition("Exact reply")[0] if "```" not in user.screen else ""
            await user.press("pageup")
        assert [n for n in range(36) if f"row {n} " not in seen + user.screen] == []
