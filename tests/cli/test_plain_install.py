"""Our wheel with no extras, installed by pip outside the checkout. It needs a package index."""

import json
import os
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.agents import rig
from tests.conftest import ROOT
from tests.mcp.agent import connected
from tests.review.scenes import BROKEN, SOURCE, branch, checks, finding, finds
from tests.support.provider import Reply
from tests.support.scripted import Finished

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
MOST_MEGABYTES = 130


class Installation:
    def __init__(self, folder):
        self.folder, self.program = folder / "env", str(folder / "env" / "bin" / "swarm-tui")
        self.pip_settings = dict(os.environ)  # a test's own environment names no index
        (self.wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
        subprocess.run([sys.executable, "-m", "venv", self.folder], check=True)
        self.pip = [str(self.folder / "bin" / "python"), "-m", "pip", "install"]
        self.install([*self.pip, self.wheel])

    def install(self, command):
        subprocess.run([*command, "-q", "-c", ROOT / "requirements.lock"], env=self.pip_settings, check=True)

    def __call__(self, *arguments):
        done = subprocess.run([self.program, *arguments], capture_output=True, text=True, input="")
        assert "Traceback" not in done.stderr and "hit a bug" not in done.stderr
        return Finished(done.returncode, done.stdout, done.stderr)

    def adds(self, extras):
        return f"`{shlex.join([*self.pip, f'{self.wheel}[{extras}]'])}`"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("plain"))


@pytest.fixture
def notes():
    Path("docs").mkdir()
    document = docx.Document()
    document.add_paragraph("The queue is Kafka.")
    document.save("docs/plan.docx")
    Path("docs/notes.txt").write_text("Some notes.")


def test_it_is_small_and_asks_no_index_for_our_name(plain):
    (packages,) = plain.folder.glob("lib/*/site-packages")
    assert sum(path.stat().st_size for path in packages.rglob("*")) <= MOST_MEGABYTES * 10**6
    with zipfile.ZipFile(plain.wheel) as wheel:
        (metadata,) = (wheel.read(name).decode() for name in wheel.namelist() if name.endswith("/METADATA"))
    assert "Requires-Dist: typst>=0.14; extra == 'all'" in metadata
    assert "Requires-Dist: swarm" not in metadata


@pytest.mark.agents
@pytest.mark.skipif(not rig.is_installed(), reason=rig.NOT_INSTALLED)
def test_it_reviews_a_branch_through_a_real_agent_cli(plain, tmp_path):
    branch({"app.py": SOURCE}, {"app.py": BROKEN})
    as_finder = finds("codex", finding("Division by zero", line=40))["say"]
    as_checker = checks("codex", f1="confirm", f2="duplicate f1")["say"]
    reply = Reply(json.dumps(as_finder | as_checker))
    command = [plain.program, "review", "--json", "--allow-one-family"]
    played = rig.play(rig.Scene("codex", [reply], command=command), tmp_path)
    assert played.exit_status == 0, played.error
    assert "line_40 = 1 / 0" in played.sent
    (found,) = json.loads(played.said)["outcome"]["findings"]
    assert (found["title"], found["line"]) == ("Division by zero", 40)


def test_the_embedded_model_is_refused_before_any_download(plain, tmp_path, monkeypatch):
    monkeypatch.setenv("SWARM_TUI_CACHE", str(tmp_path / "cache"))
    assert plain.adds("local") in plain("debate", "Redis?").refusal
    assert plain.adds("local") in plain("ask", "Redis?", "--local").refusal
    assert plain.adds("local") in plain("init", "--yes").stdout
    doctor = plain("doctor")
    assert doctor.status == 1 and plain.adds("local") in doctor.stdout
    assert not (tmp_path / "cache" / "models").exists()


def test_a_paused_run_is_not_resumed_on_the_embedded_model(plain, panel):
    assert plain("debate", "Redis?", "--max-calls", "3").status == 3
    assert plain.adds("local") in plain("resume", "last", "--local").refusal
    assert plain.adds("local") in plain("resume", "last", "--swap", "alpha=local").refusal
    assert len(panel.calls()) == 3


def test_a_named_document_is_refused_and_a_found_one_is_reported(plain, panel, notes):
    Path("page.html").write_text("<p>Hello</p>")
    for name in ("docs/plan.docx", "page.html"):
        assert plain.adds("documents") in plain("ask", "Which queue?", "-c", name).refusal
    Path("only").mkdir()
    Path("only/plan.docx").write_bytes(Path("docs/plan.docx").read_bytes())
    assert plain.adds("documents") in plain("ask", "Which queue?", "-c", "only").refusal
    assert not panel.calls()
    for arguments in (["Which queue?", "-c", "docs"], ["Is docs/plan.docx right?"]):
        done = plain("debate", *arguments, "-d", "quick")
        assert done.status == 0 and f"{plain.adds('documents')} adds: docs/plan.docx" in done.stderr


async def test_an_agent_hears_of_a_missing_extra_over_mcp(plain, panel, notes, monkeypatch):
    panel.configure("alpha", "beta")
    with panel.config.open("a") as config:
        config.write('\n[[node]]\nname = "tiny"\ngguf = "example/tiny:tiny.gguf"\n')
    monkeypatch.setattr("tests.mcp.agent.COMMAND", [plain.program])
    asked = {"protocol": "ask", "question": "Which queue?", "nodes": ["alpha", "beta"]}
    async with connected() as agent:
        assert plain.adds("local") in await agent.refusal("start_run", **asked | {"nodes": ["tiny"]})
        assert plain.adds("documents") in await agent.refusal(
            "start_run", **asked, context=["docs/plan.docx"]
        )
        assert not panel.calls()
        seen = await agent.finish(**asked, context=["docs"])
        assert plain.adds("documents") in json.dumps(seen["log"])


def test_an_export_is_refused_until_the_command_in_its_message_has_run(plain, panel):
    """This changes the installation, so it comes last."""
    assert plain("ask", "Redis?").status == 0
    assert "<html" in plain("export", "last", "-f", "html").stdout
    assert plain.adds("pdf,documents") in plain("export", "last", "-f", "docx").refusal
    refusal = plain("export", "last", "-o", "run.pdf").refusal
    assert not Path("run.pdf").exists()
    plain.install(shlex.split(refusal.split("`")[1]))
    assert plain("export", "last", "-o", "run.pdf").status == 0
    assert Path("run.pdf").read_bytes().startswith(b"%PDF")
