"""Records a finished and a paused run of each protocol in today's format, where there is none yet.

python -m tests.durability.record_fixtures

A fixture never changes. It stands for the runs that users have saved.
"""

import asyncio
import json
import os
import tempfile
from pathlib import Path

from swarm_tui.domain.events import FORMAT, decode_event, encode_event
from swarm_tui.domain.journal_lines import encode_journal
from swarm_tui.domain.result import result_json
from swarm_tui.library.reading import read_journal
from tests.durability.scenes import SCENES

FIXTURES = Path(__file__).resolve().parent / "fixtures"
KINDS = {"finished": {}, "paused": {"pause_after": 1}}


async def record(scene, target, **run_options):
    _, session = await scene.start(**run_options)
    await scene.steer_to_the_end(session)
    here = str(Path.cwd()).encode()
    events = (decode_event(encode_event(each).replace(here, b"/project")) for each in session.state.events)
    target.mkdir(parents=True)
    (target / "journal.jsonl").write_bytes(b"".join(encode_journal(events)))
    result = result_json(read_journal(target).state, "")
    kept = {key: result[key] for key in ("status", "confidence", "rounds", "calls", "failures", "outcome")}
    (target / "result.json").write_text(json.dumps(kept, indent=1, ensure_ascii=False) + "\n")


def main():
    for name, scene in SCENES.items():
        folder = FIXTURES / f"format-{FORMAT}" / name
        for kind, run_options in () if folder.exists() else KINDS.items():
            with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
                os.environ |= {"HOME": home, "SWARM_TUI_HOME": home}  # or one review would build on the other
                os.chdir(project)
                scene.prepare()
                asyncio.run(record(scene, folder / kind, **run_options))


if __name__ == "__main__":
    main()
