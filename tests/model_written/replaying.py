"""Runs a protocol on a folder of model-written replies."""

import shutil
from pathlib import Path

from swarm_tui.launch.running import folder_of, run_to_end
from tests.support.inline import Bench, result_of

HERE = Path(__file__).parent
FAMILIES = {"claude": "anthropic", "codex": "openai", "gemini": "google"}


async def replay(scene, protocol, options, question, then=(), **run_options):
    """Runs in the current folder, with the scene's project copied into it.

    `then` holds acts to take at the gate where `pause_after` has paused it.
    """
    folder = HERE / scene
    if (project := folder.parent / "project").exists():
        shutil.copytree(project, Path.cwd(), dirs_exist_ok=True)

    def respond(call):
        return (folder / f"{call['step'].replace('/', '_')}.txt").read_text()

    bench = Bench(respond, FAMILIES, **{name: {"family": family} for name, family in FAMILIES.items()})
    session = await bench.start(protocol, options, question, **run_options)
    await run_to_end(session)
    if then:
        await run_to_end(session := bench.resume(folder_of(session), acts=then))
    return result_of(session)


def first_screen(result):
    """The report as far as its first section."""
    return result["report"].partition("\n## ")[0]
