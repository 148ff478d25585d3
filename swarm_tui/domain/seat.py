"""A seat is a node with a persona. Its id is fixed at seating, whichever node later fills it."""

import re
from collections.abc import Container

from swarm_tui.domain.record import Record


class Seat(Record):
    id: str
    node: str
    title: str = ""
    """Its persona, in a word or two."""
    lead: bool = False
    """If its node fails, the next node takes over."""
    label: str = ""
    """What other models know it by, such as `Advisor B`."""
    by_node: bool = False
    """It shares a row of the roster with its node's other such seats. For runs with very many seats."""

    @staticmethod
    def id_for(name: str, taken: Container[str] = ()) -> str:
        """`name`, made fit to be one part of a step key and of a file name, and unlike any in `taken`."""
        base = re.sub(r"[^\w.-]+", "-", name).strip(".-") or "seat"
        candidate, number = base, 1
        while candidate in taken:
            number += 1
            candidate = f"{base}-{number}"
        return candidate
