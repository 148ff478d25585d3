"""Model catalogs. Any model in them can be seated by its exact id, with no config."""

import os
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, Field, JsonValue, ValidationError

from swarm_tui.domain.checkup import ProviderModels
from swarm_tui.domain.errors import Refused
from swarm_tui.domain.node import Node
from swarm_tui.domain.record import Record
from swarm_tui.domain.setup import Check
from swarm_tui.host.files import read_json
from swarm_tui.host.paths import bundled_dir, user_dir
from swarm_tui.nodes.kinds import BadNodeTable, build_node
from swarm_tui.text.plain import one_line
from swarm_tui.text.validation import explain

TIERS = ("free", "premium")
API = "api"
"""The `agent` of a model that is called over HTTP, at its `provider`."""


class Model(Record):
    id: str = Field(min_length=1)
    provider: str
    agent: str = Field(validation_alias=AliasChoices("agent", "engine"))
    use_for: str | list[str]
    context_window: int | None = Field(None, ge=1)
    reasoning: JsonValue = None
    recommended: JsonValue = None
    pricing: str | dict[str, JsonValue] | None = None


class Catalog(Record):
    name: str
    description: str | None = None
    models: list[Model]


def load_catalogs() -> dict[str, Catalog]:
    return {tier: _read(_path(tier)) for tier in TIERS}


def check_catalogs() -> Check:
    counts = (f"{tier} has {len(catalog.models)} models" for tier, catalog in load_catalogs().items())
    return Check(text=f"Catalogs: {', '.join(counts)}")


def catalog_node(model_id: str) -> Node | None:
    for tier, catalog in load_catalogs().items():
        for model in (model for model in catalog.models if model.id == model_id):
            try:
                return build_node(_table(model) | {"premium": tier == "premium"})
            except BadNodeTable as error:
                raise Refused(f"{_path(tier)} cannot seat {model_id!r}: {error}; mend its entry.") from None
    return None


def unlisted_models(listed: ProviderModels) -> list[str]:
    """A note for each catalog that has models which their provider no longer lists."""
    notes = []
    for tier, catalog in load_catalogs().items():
        served = [model.id for model in catalog.models if model.provider.strip().lower() == listed.provider]
        if gone := [model for model in served if model not in listed.ids]:
            notes.append(
                one_line(
                    f"The {tier} catalog has {', '.join(gone)}, which {listed.provider} does not list; "
                    f"correct {_path(tier)}."
                )
            )
    return notes


def _table(model: Model) -> dict[str, Any]:
    """The model's [[node]] table. swarminator runs agents that have no adapter, and ids with a prefix."""
    from swarm_tui.nodes.agent import adapter_names

    table: dict[str, Any] = {"name": model.id, "model": model.id, "context_window": model.context_window}
    table["reasoning"] = model.reasoning if isinstance(model.reasoning, bool) else None
    agent = model.agent.strip().lower()
    if agent == API:
        return table | {"provider": model.provider.strip().lower()}
    if agent in adapter_names() and ("/" not in model.id or agent in ("opencode", "llm", "swarminator")):
        return table | {"agent": agent}
    return table | {"agent": "swarminator", "via": agent}


def _path(tier: str) -> Path:
    name = f"{tier}.json"
    if named := os.environ.get("SWARM_MODEL_CATALOG_DIR"):
        return Path(os.path.expanduser(named)) / name
    own = user_dir("models") / name
    return own if own.exists() else bundled_dir("references") / "models" / name


def _read(path: Path) -> Catalog:
    try:
        return Catalog.model_validate(read_json(path))
    except ValidationError as error:
        raise Refused(f"{path} is not a model catalog: {explain(error)}; mend it.") from None
