"""Records what the pinned CLIs print, for the decoders' tests: `python -m tests.agents.record [CLI …]`."""

import json
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from swarm_tui.nodes.agent.exchange import parse_object
from tests.agents import rig, scenes
from tests.agents.clis import CLIS

TRANSCRIPTS = rig.ROOT / "tests" / "nodes" / "transcripts"
_LONGEST_TEXT, _LONGEST_LIST, _LARGEST_OBJECT = 300, 2, 40


def _shortened(value):
    """Without most of the CLI's lists of its own settings, commands and skills."""
    if isinstance(value, dict):
        kept = value.items() if len(value) < _LARGEST_OBJECT or "type" in value else ()
        return {key: _shortened(item) for key, item in kept if key != "description"}
    if isinstance(value, list):
        return [_shortened(item) for item in value[:_LONGEST_LIST]]
    return value[:_LONGEST_TEXT] if isinstance(value, str) else value


def _transcript(played, home):
    def printed(fd):
        text = b"".join(data for source, data in played.printed if source == fd).decode()
        text = re.sub(r"/tmp/cc-socks/\d+", "/sockets/1", re.sub(r"/tmp/swarm-tui-\w+", "/scratch", text))
        return text.replace(str(rig.ROOT), "/checkout").replace(str(home), "/home")

    for line in printed(1).splitlines(keepends=True):
        yield {"event": _shortened(event)} if (event := parse_object(line)) else {"text": line}
    yield {"stderr": re.sub(r"(?m)^\s+at .*\n", "", printed(2)), "exit": played.exit_status}


def main():
    for cli in sys.argv[1:] or CLIS:
        recordings = {"answer": scenes.answer(cli)} | {
            name: scenes.fault(cli, name) for name in scenes.FAULTS
        }
        with TemporaryDirectory() as home:
            for name, scene in recordings.items():
                lines = (
                    json.dumps(line, ensure_ascii=False)
                    for line in _transcript(rig.play(scene, Path(home)), home)
                )
                (TRANSCRIPTS / f"{cli}-{name}.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
