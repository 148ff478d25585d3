"""Bytes that each agent CLI sends for a one-line prompt: by default, and as a node.

Run scripts/install-agents, and then `python benchmarks/agent_bytes.py`. Exits with 1 if a target is missed.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.agents import rig
from tests.agents.clis import CLIS
from tests.support.provider import Reply

TARGETS = {"claude": 10, "gemini": 10, "opencode": 10, "codex": 3}


def sent(cli: str, home: Path, *, plain: bool) -> int:
    """The bodies of all its calls to a model."""
    played = rig.play(rig.Scene(cli, [Reply("Hello.")], plain=plain), home)
    if played.error or not played.requests:
        sys.exit(f"{cli} gave no answer: {played.error}")
    return sum(len(request.body) for request in played.requests)


def main() -> int:
    if not rig.is_installed():
        sys.exit(rig.NOT_INSTALLED)
    print("| CLI | default | as a node | times less | target |\n|---|--:|--:|--:|--:|")
    missed = False
    for cli in CLIS:
        with TemporaryDirectory() as home:
            default, lean = sent(cli, Path(home), plain=True), sent(cli, Path(home), plain=False)
        missed |= default / lean < TARGETS.get(cli, 0)
        print(
            f"| {cli} | {default:,} | {lean:,} | {default / lean:.1f} | {TARGETS.get(cli, '')} |", flush=True
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
