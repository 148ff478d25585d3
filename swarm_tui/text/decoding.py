"""Bytes to text, for files as editors and Windows really save them."""

from contextlib import suppress
from typing import NamedTuple

# Left to choose among all its encodings, charset-normalizer takes French for Baltic. The first wins a tie.
_ENCODINGS = {
    "cp1252": "Windows-1252",
    "cp1251": "Windows-1251",
    "cp932": "Shift-JIS",
    "gb18030": "GB 18030",
    "cp949": "EUC-KR",
    "big5": "Big5",
    "euc_jp": "EUC-JP",
    **dict.fromkeys(("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32")),
}


class Decoded(NamedTuple):
    text: str
    """With plain newlines."""
    legacy_encoding: str | None
    """Its name, if it is not Unicode. That is a guess, so the user should be told."""


def decode(data: bytes) -> Decoded | None:
    """None if `data` is not text in an encoding that we read."""
    with suppress(UnicodeDecodeError):  # asked about valid UTF-8, the library sometimes prefers a code page
        if b"\0" not in data:
            return _decoded(data.decode("utf-8-sig"), None)
    from charset_normalizer import from_bytes  # it takes 45 ms to load, and most runs never need it

    order = list(_ENCODINGS)
    matches = from_bytes(data, cp_isolation=order, preemptive_behaviour=False)
    best = min(sorted(matches, key=lambda match: order.index(match.encoding)), default=None)
    return None if best is None else _decoded(str(best), _ENCODINGS[best.encoding])


def decode_text(data: bytes) -> str | None:
    """The text with plain newlines, or None if `data` is not text."""
    return decoded.text if (decoded := decode(data)) else None


def _decoded(text: str, legacy_encoding: str | None) -> Decoded | None:
    if "\0" in text:
        return None
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a"), legacy_encoding)
