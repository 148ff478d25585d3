"""Which members and keywords a Python class is sure not to have, going by the source at hand."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable

_ADD_NO_MEMBERS = {"object", "ABC", "Generic", "Protocol"}
_DYNAMIC = {"__getattr__", "__getattribute__", "__dict__", "setattr", "__slots__", "__new__"}
_USE = re.compile(r"(?:[a-z_]\w*\.)*(?P<owner>[A-Z]\w*)(?:\.(?P<member>\w+))?(?:\((?P<keyword>\w+)=\))?")


class Classes:
    def __init__(self, sources: Iterable[str]) -> None:
        self._by_name = defaultdict[str, list[ast.ClassDef]](list)
        self._set_from_outside: set[str] = set()
        for source in sources:
            for node in _nodes(source):
                if isinstance(node, ast.ClassDef):
                    self._by_name[node.name].append(node)
                elif (
                    isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and not _is_own(node)
                ):
                    self._set_from_outside.add(node.attr)

    def rules_out(self, use: str) -> bool:
        """`use` is `Class.member`, `Class(keyword=)` or `Class.method(keyword=)`. False if in doubt."""
        parts = _USE.fullmatch(use)
        if not parts:
            return False
        lineage, is_complete = self._lineage(parts["owner"])
        if parts["keyword"]:
            return _refuses(lineage if is_complete else lineage[:1], parts["member"], parts["keyword"])
        members = {name for definition in lineage for name in _members(definition)}
        if not parts["member"] or not is_complete or members & _DYNAMIC:
            return False
        return parts["member"] not in members.union(self._set_from_outside, dir(type))

    def _lineage(self, name: str) -> tuple[list[ast.ClassDef], bool]:
        """The class and its bases, and whether their source shows all that they have."""
        lineage, names, is_complete = [], [name], True
        for current in names:
            if len(self._by_name[current]) != 1:
                is_complete = False
                continue
            definition = self._by_name[current][0]
            lineage.append(definition)
            decorators = {_last_name(decorator) for decorator in definition.decorator_list}
            if definition.keywords or decorators - {"dataclass", "final"}:
                is_complete = False
            for base in definition.bases:
                base_name = _last_name(base)
                if base_name not in _ADD_NO_MEMBERS:
                    # `other.Client` need not be the `Client` at hand.
                    if isinstance(base, ast.Attribute) or base_name == current:
                        is_complete = False
                    elif base_name not in names:
                        names.append(base_name)
        return lineage, is_complete


def _nodes(source: str) -> Iterable[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()


def _last_name(node: ast.expr) -> str:
    """`Generic` for `typing.Generic[T]`."""
    return re.split(r"[\[(]", ast.unparse(node))[0].rpartition(".")[2]


def _is_own(attribute: ast.Attribute) -> bool:
    return isinstance(attribute.value, ast.Name) and attribute.value.id in ("self", "cls")


def _members(definition: ast.ClassDef) -> Iterable[str]:
    """Generously: every name in it, but for parameters and the attributes of other objects."""
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute):
            if _is_own(node) or node.attr.startswith("__"):
                yield node.attr
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store) or node.id in _DYNAMIC:
                yield node.id
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name


def _refuses(lineage: list[ast.ClassDef], method: str | None, keyword: str) -> bool:
    if not method and any(definition.decorator_list for definition in lineage):
        return False  # a decorator may write the constructor
    signatures = [
        node.args
        for definition in lineage
        for node in definition.body
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == (method or "__init__")
    ]
    accepted = {argument.arg for given in signatures for argument in (*given.args, *given.kwonlyargs)}
    return bool(signatures) and keyword not in accepted and not any(given.kwarg for given in signatures)
