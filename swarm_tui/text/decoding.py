"""Bytes to text, for files as editors and Windows really save them."""

from typing import NamedTuple


class Decoded(NamedTuple):
    text: str
    """With plain newlines."""
    legacy_encoding: str | None
    """Its name, if it is not Unicode. That is a guess, so the user should be told."""


def decode(data: bytes) -> Decoded | None:
    """None if `data` is not text."""
    encoding = "utf-8-sig" if _is_utf_8(data) else _detected(data)
    if not encoding:
        return None
    text = data.decode(encoding, "replace").removesuffix("\x1a")
    if "\0" in text:
        return None
    return Decoded(_with_plain_newlines(text), None if encoding.lower().startswith("utf") else encoding)


def decode_text(data: bytes) -> str | None:
    """The text with plain newlines, or None if `data` is not text."""
    return decoded.text if (decoded := decode(data)) else None


def _is_utf_8(data: bytes) -> bool:
    """Chardet is not asked about it: it takes a log with colours for binary, and 0.1 s to load."""
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def _detected(data: bytes) -> str | None:
    import chardet

    return chardet.detect(data, max_bytes=len(data), prefer_superset=True, no_match_encoding=None)["encoding"]


def _with_plain_newlines(text: str) -> str:
    """As for git, only a newline ends a line. A file that has none is from an old Mac, which used returns."""
    return text.replace("\r\n", "\n").replace("\r", " " if "\n" in text else "\n")
