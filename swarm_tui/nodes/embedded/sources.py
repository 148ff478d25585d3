"""What a `gguf` value names: where the file is, and where to get it if it is not there yet."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from swarm_tui.host import paths

DEFAULT_MODEL = "smollm2-1.7b"
_PART = r"\w[\w.+-]*"
_ON_THE_HUB = re.compile(rf"({_PART}/{_PART}):((?:{_PART}/)*{_PART}\.gguf)", re.IGNORECASE)


class BuiltIn(NamedTuple):
    checkpoint: str
    """The repository of the maker's safetensors."""
    quantisation: str
    """What we convert those to."""
    ready_made: str | None
    """The maker's own GGUF, in the repository of that name plus -GGUF."""


BUILT_IN = {
    "smollm2-1.7b": BuiltIn(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct", "Q4_0", "smollm2-1.7b-instruct-q4_k_m.gguf"
    ),
    "smollm2-360m": BuiltIn("HuggingFaceTB/SmolLM2-360M-Instruct", "Q8_0", "smollm2-360m-instruct-q8_0.gguf"),
    "smollm2-135m": BuiltIn("HuggingFaceTB/SmolLM2-135M-Instruct", "Q8_0", None),
}


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    hub_file: tuple[str, str] | None = None
    """A repository, and a GGUF file in it."""
    built_in: BuiltIn | None = None

    @property
    def downloadable(self) -> bool:
        return bool(self.hub_file or self.built_in)


def source_of(value: str) -> Source:
    value = value.strip()
    models = paths.cache_dir() / "models"
    if known := BUILT_IN.get(name := value.lower()):
        hub_file = (f"{known.checkpoint}-GGUF", known.ready_made) if known.ready_made else None
        return Source(name, models / f"{name}.gguf", hub_file, known)
    if found := _ON_THE_HUB.fullmatch(value):
        repository, file = found.groups()
        return Source(Path(file).stem, models / repository / file, (repository, file))
    path = Path(os.path.abspath(os.path.expanduser(value)))
    return Source(path.name.removesuffix(".gguf"), path)
