"""All tuning of Python's garbage collector. Only the command and the screen call this: it affects the whole
process, so a program that uses swarm-tui as a library keeps its own settings."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def tune_for_start_up() -> None:
    """Collect rarely. Start-up makes no garbage, and looking for some would take a tenth of its time."""
    gc.set_threshold(200_000)


def tune_for_screen() -> None:
    """Make collections small and frequent, and full ones rare, so that none delays a frame."""
    skip_existing_objects()
    gc.set_threshold(700, 2, 500)


def skip_existing_objects() -> None:
    """Leave everything that exists now out of later collections, including the one at exit."""
    gc.freeze()


@contextmanager
def loading_many_objects() -> Iterator[None]:
    """For reading a long journal. Its events form no cycles, and searching them would treble the time."""
    if not gc.isenabled():
        yield
        return
    if gc.get_freeze_count():  # the events of the run that was open before may be garbage by now
        gc.unfreeze()
        gc.collect()
    gc.disable()
    try:
        yield
    finally:
        skip_existing_objects()
        gc.enable()
