"""A JSON schema cut down to what hosted APIs can enforce. The engine still checks the whole of it."""

from collections.abc import Mapping
from typing import Any

_KEPT = ("type", "enum", "const", "description", "$ref")


class _OpenEnded(Exception):
    """The schema allows keys or values that it does not list."""


def strict(schema: Mapping[str, Any]) -> dict[str, Any] | None:
    """With every object closed and every field required; None where that would change its meaning."""
    try:
        return _strict(schema)
    except _OpenEnded:
        return None


def _strict(schema: Mapping[str, Any]) -> dict[str, Any]:
    result = {key: schema[key] for key in _KEPT if key in schema}
    if "$ref" in result:
        result.pop("description", None)  # OpenAI allows nothing beside a reference
    if "$defs" in schema:
        result["$defs"] = {name: _strict(part) for name, part in schema["$defs"].items()}
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        result["anyOf"] = [_strict(choice) for choice in choices]
    if schema.get("type") == "array":
        result["items"] = _strict(schema.get("items") or {})
    if schema.get("type") == "object":
        if "properties" not in schema or schema.get("additionalProperties"):
            raise _OpenEnded
        result["properties"] = {name: _strict(part) for name, part in schema["properties"].items()}
        result["required"] = list(schema["properties"])
        result["additionalProperties"] = False
    if not result.keys() - {"description"}:
        raise _OpenEnded
    return result
