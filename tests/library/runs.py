"""Real runs to keep in the library, made on inline nodes."""

from swarm_tui.launch.running import folder_of, run_to_end
from tests.board import replies as board
from tests.brainstorm import replies as brainstorm
from tests.support.inline import Bench
from tests.support.scripted_node import FILLER, SECTIONS, usual_reply
from tests.swarm import replies as swarm

FOREIGN = "缓存会过期 キャッシュ 캐시 Кэш устаревает Ελληνικά"
BOARD_TICKS = {
    "t1/builder": {"action": "create", "kind": "idea", "content": "Ship the cache behind a flag"},
    "t1/critic": {"action": "create", "kind": "risk", "content": f"Stale prices {FOREIGN}"},
    "t1/operator": {"action": "create", "kind": "idea", "content": "Alert on the hit rate"},
    "t2/builder": {"action": "create", "kind": "idea", "content": "Warm it <b>at night</b>"},
    "t2/critic": {"action": "object", "target_id": "sig-001", "rationale": "flags never get removed"},
    "t2/operator": {"action": "reinforce", "target_id": "sig-003", "rationale": "it is cheap"},
}
EVENTFUL = {
    "debate": (lambda call: None, {"style": "quick", "rounds": 2}),
    "brainstorm": (brainstorm.respond, {}),
    "board": (board.respond, {}),
    "swarm": (swarm.respond, {"domain": "code"}),
}


def hostile(address):
    """Text that each of the formats would obey, if it were let."""
    return "\n\n".join(
        [
            "<script>document.title = 'pwned'</script>",
            f'<img src="{address}/img"> ![pixel]({address}/md.png)',
            f'<link rel="stylesheet" href="{address}/css"> [click](javascript:alert(1)) </details></main>',
            '#read("/etc/hostname") #panic("pwned") $x^2$ @ref [/bold] &lt;b&gt; &#27;[31m \ufffe {title}',
            FOREIGN,
            "שלום עולם, זה טקסט. مرحبا بالعالم",
            "| Option | Cost |\n|---|---|\n| Redis \\| Valkey | `a \\| b` |\n| Memory | **none** |",
            "3. third\n4. fourth\n   - nested *point*\n\n> quoted words",
            "```python\ndef get(key):\n    return cache[key]  # <b>\n```",
            "W" * 300,
        ]
    )


async def saved_debate(question="Redis or not?", respond=lambda call: None, rounds=2, **run_options):
    return await _finished(
        await Bench(respond).start("debate", {"style": "quick", "rounds": rounds}, question, **run_options)
    )


async def saved_board(task="Roll out the cache"):
    bench = Bench(lambda call: BOARD_TICKS.get(call["step"], {"action": "noop"}))
    return await _finished(
        await bench.start(
            "board", {"roles": "builder,critic,operator", "scoring": "standard"}, task, force=True
        )
    )


async def eventful(protocol):
    """A run of any of the four protocols in which much happens."""
    respond, options = EVENTFUL[protocol]
    return await _finished(await Bench(respond).start(protocol, options, "Add a cache?"))


async def debate_that_says(text, question="Redis or not?"):
    """In an advisor's answer, and in the synthesis."""

    def respond(call):
        if call["role"] == "synthesis":
            return "\n\n".join(
                f"## {name}\n\n{text if name == SECTIONS[2] else name + ' in brief.'}" for name in SECTIONS
            )
        if call["step"] == "r1/alpha":
            return f"{FILLER * 3}\n\n{text[:3000]}\n\nPOSITION: Keep Redis"
        if call["role"] in ("advisor", "implementer"):
            return f"{usual_reply(call)}\nPOSITION: Keep Redis"
        return None

    return await saved_debate(question, respond)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def _finished(session):
    await run_to_end(session)
    return folder_of(session)
