"""A run with no screen: progress on standard error, and the result on standard output."""

import asyncio
import json
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from swarm_tui.cli.crash import remember_run
from swarm_tui.cli.progress import showing_progress
from swarm_tui.domain.events import Event, Recorded, RunEnded
from swarm_tui.domain.facts import Stage
from swarm_tui.domain.narration import narrate
from swarm_tui.domain.node import OnProgress
from swarm_tui.domain.result import exit_status, report, result_json
from swarm_tui.domain.state import State
from swarm_tui.engine.session import Session
from swarm_tui.launch.running import folder_of, run_to_end
from swarm_tui.library.folders import JOURNAL, runs_dir
from swarm_tui.text.phrases import counted
from swarm_tui.text.plain import one_line, plain

SessionOpener = Callable[[OnProgress], Awaitable[Session]]


def run_headless(opener: SessionOpener, as_json: bool) -> int:
    session = asyncio.run(_run(opener))
    return print_result(session.state, folder_of(session), as_json)


async def open_session(opener: SessionOpener) -> Session:
    """Start or resume a session. A signal during a model download cancels it cleanly."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    for number in _ending_signals():
        loop.add_signal_handler(number, task.cancel)
    try:
        with showing_progress() as progress:
            session = await opener(progress)
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        for number in _ending_signals():
            loop.remove_signal_handler(number)
    remember_run(session.state.start.id, session.secrets)
    return session


def print_result(state: State, folder: Path, as_json: bool) -> int:
    text = json.dumps(result_json(state, str(folder)), indent=2) if as_json else plain(report(state)).rstrip()
    try:
        print(text, flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        say(f"Cannot print the result: {error.strerror}; read it with: swarm-tui show {state.start.id}")
        return 1
    return exit_status(state)


def saved_message(state: State, folder: Path) -> str:
    if not os.path.exists(folder / JOURNAL):
        return f"Not saved: {folder} or its journal was deleted or moved while the run went on."
    return f"Saved in {folder}" + (
        "" if state.is_over else f"\nGo on with: swarm-tui resume {state.start.id}"
    )


def say_where_saved(states: Sequence[State]) -> int:
    """For the runs that were live on a screen that has closed. Returns the exit status of the last."""
    for state in {state.start.id: state for state in states}.values():
        say(saved_message(state, runs_dir() / state.start.id))
    return exit_status(states[-1])


def say(text: str) -> None:
    with suppress(OSError):  # a closed terminal must not end the run
        print(text, file=sys.stderr, flush=True)


def _ending_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])]


async def _run(opener: SessionOpener) -> Session:
    session = await open_session(opener)
    state = session.state
    for number in _ending_signals():
        asyncio.get_running_loop().add_signal_handler(number, session.quit)
    say(f"Run {state.start.id}")
    _report_event(state, state.start)
    _warn(session)
    session.journal.listeners.append(lambda event: _report_event(state, event))
    await run_to_end(session)
    _warn(session)
    say(saved_message(state, folder_of(session)))
    return session


def _report_event(state: State, event: Event) -> None:
    if isinstance(event, Recorded):
        for stage in (fact for fact in event.facts if isinstance(fact, Stage)):
            say(one_line(stage.title))
    for line in narrate(state, event):
        say(one_line(line.text) if isinstance(event, RunEnded) else f"  {one_line(line.text)}")
    if isinstance(event, RunEnded):
        tally = state.tally
        say(f"{counted(state.calls, 'call')}; tokens: {tally.tokens_text}; cost: {tally.cost_text}")


def _warn(session: Session) -> None:
    while session.warnings:
        say(f"  {one_line(session.warnings.pop(0))}")
