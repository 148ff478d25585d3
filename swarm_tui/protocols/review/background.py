"""What a change is meant to do, and the rules that it has to keep."""

import os
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from swarm_tui.kit import ContextFile, GitChanges, Usage, decode_text, limits, run_git

COMMITS, RULES = "commit messages", "rules in "

_RULE_FILES = ("REVIEW.md", "AGENTS.md", "CLAUDE.md")
_RULE_FOLDERS = (".github", ".claude")
_MOST_COMMITS = 40


def commit_messages(changes: GitChanges, tokens: int) -> list[ContextFile]:
    log = ("log", "--no-show-signature", "--no-merges", "--encoding=UTF-8", f"-{_MOST_COMMITS}")
    output = run_git(changes.root, *log, "--format=- %w(0,0,2)%B", f"{changes.fork}..HEAD", "--").output
    text = _cut(output.decode(errors="replace").strip(), tokens)
    return [ContextFile(name=COMMITS, text=text, on_request=True)] if text else []


def base_rules(changes: GitChanges) -> dict[str, str]:
    """By path, as the base has them, so that a branch cannot rewrite its own rules. Empty if not text."""
    tree = run_git(changes.root, "ls-tree", "-rz", changes.base, limit=limits.DOCUMENT_BYTES).output
    rules = {}
    for entry in tree.split(b"\0"):
        if entry.startswith(b"100") and entry.endswith(b".md"):  # a plain file, not a link
            about, _, path = os.fsdecode(entry).partition("\t")
            if PurePosixPath(path).name in _RULE_FILES and path.isprintable():
                blob = run_git(changes.root, "cat-file", "blob", about.split()[2]).output
                if blob.strip():
                    rules[path] = (decode_text(blob) or "").strip()
    return rules


def rule_files(rules: Mapping[str, str], changed: Iterable[str], tokens: int) -> list[ContextFile]:
    """Those that govern a changed file, each text once. REVIEW.md is the first to get room."""
    changed, files = list(changed), list[ContextFile]()
    for path in sorted(rules, key=lambda path: (_RULE_FILES.index(PurePosixPath(path).name), len(path))):
        text = _cut(rules[path], tokens)
        if text and governs(path, changed) and all(text != each.text for each in files):
            files.append(ContextFile(name=RULES + path, text=text, on_request=True))
            tokens -= Usage.estimate_tokens(text)
    return files


def governs(rule_file: str, changed: Iterable[str]) -> bool:
    folder = rule_file.rpartition("/")[0]
    return folder in ("", *_RULE_FOLDERS) or any(path.startswith(f"{folder}/") for path in changed)


def _cut(text: str, tokens: int) -> str:
    if (size := Usage.estimate_tokens(text)) <= tokens:
        return text
    return f"{text[: len(text) * tokens // size]}\n[the rest does not fit]" if tokens > 0 else ""
