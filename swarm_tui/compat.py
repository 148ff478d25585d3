"""Import paths of earlier releases. This is the only file that knows them, and our own code uses none."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

MOVED_MODULES = {
    "domain.decoding": "text.decoding",
    "domain.grammar": "text.grammar",
    "domain.limits": "limits",
    "domain.loose_json": "text.loose_json",
    "domain.markdown": "text.markdown",
    "domain.masking": "text.masking",
    "domain.plain": "text.plain",
    "domain.secret_places": "text.secret_paths",
    "domain.validation": "text.validation",
    "launch.catalogs": "config.catalogs",
    "launch.commit_seen": "context.current_commit",
    "launch.config": "config.loading",
    "launch.context": "context.gathering",
    "launch.discovery": "config.discovery",
    "launch.discovery_servers": "config.local_servers",
    "launch.documents": "context.documents",
    "launch.first_run": "config.first_run",
    "launch.folder_walk": "context.folder_walk",
    "launch.git_changes": "context.git_changes",
    "launch.inheriting": "launch.follow_up",
    "launch.mcp_limits": "config.mcp_limits",
    "launch.starter_config": "config.starter",
    "launch.wishes": "launch.run_options",
    "launch.word_text": "context.word_text",
    "nodes.agent.reset_times": "nodes.reset_times",
    "nodes.http.complaints": "nodes.http.errors",
    "library.keeping": "library.saved_runs",
}

# By the module that had the name, under its path of that time.
MOVED_NAMES = {
    "domain.errors": {"suggestion": "text.phrases.suggestion"},
    "domain.markdown": {
        "Sections": "text.sections.Sections",
        "split_sections": "text.sections.split_sections",
    },
    "domain.plain": {"counted": "text.phrases.counted", "split_reasoning": "text.reasoning.split_reasoning"},
    "domain.run": {"Passage": "domain.run.GateActs"},
    "domain.state": {"Mishap": "domain.state.FailedAttempt"},
    "engine.attempt": {"Trial": "engine.attempt.AttemptRunner"},
    "engine.retries": {
        "Move": "engine.retries.NextAttempt",
        "Setback": "engine.retries.CountedFailure",
        "decisive": "engine.retries.main_cause",
        "next_move": "engine.retries.next_attempt",
        "setbacks": "engine.retries.counted_failures",
    },
    "nodes.agent.failures": {"Failure": "nodes.agent.failures.CliError"},
    "nodes.http.complaints": {"Complaint": "nodes.http.errors.ServerError"},
    "launch.discovery_servers": {
        "Listing": "nodes.http.lookups.Listing",
        "list_models": "nodes.http.lookups.list_models",
    },
    "launch.doctor": {"ReadOnly": "domain.checkup.ReadOnly"},
    "launch.commit_seen": {"commit_seen": "context.current_commit.current_commit"},
    "launch.context": {"listing": "text.phrases.listing"},
    "launch.wishes": {"Wishes": "launch.run_options.RunOptions"},
}

_PACKAGE = "swarm_tui."


class _OldPaths:
    """An import finder. It makes the modules that have moved, and adds old names to those that stayed."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        old = name.removeprefix(_PACKAGE) if name.startswith(_PACKAGE) else ""
        if old in MOVED_MODULES:
            return ModuleSpec(name, _Loader(name, __file__))
        if old in MOVED_NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _Loader(name, spec.origin)
            return spec
        return None


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        old, names = self.name.removeprefix(_PACKAGE), vars(module)
        if old in MOVED_MODULES:
            moved = vars(import_module(_PACKAGE + MOVED_MODULES[old]))
            names.update({name: value for name, value in moved.items() if not name.startswith("__")})
        else:
            super().exec_module(module)

        def moved_name(name: str) -> object:
            if not (path := MOVED_NAMES.get(old, {}).get(name)):
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            home, _, new_name = path.rpartition(".")
            return getattr(import_module(_PACKAGE + home), new_name)

        names["__getattr__"] = moved_name


def install() -> None:
    sys.meta_path.insert(0, _OldPaths())
